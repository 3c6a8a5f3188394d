"""One generated shop, watched over many crawls."""

from collections import Counter

from tests.simulation.analyst import Analyst
from tests.simulation.driver import Crawler, Fetcher
from tests.simulation.events import draw_faults, let_time_pass
from tests.simulation.pages import Pages
from tests.simulation.shop import Faults, Shop

CRAWLS = 20


async def watch_shop(world, clock, seed):
    """Counts of what happened, and the story up to the first fault if there was one."""
    shop = Shop(seed)
    pages, analyst = Pages(shop), Analyst(shop)
    crawler = Crawler(world, clock, Fetcher(pages.answer, pages.etag))
    story, counts = [f"seed {seed}: {shop.traits}"], Counter()
    for number in range(CRAWLS):
        # A stuck ETag hides a change for up to a day.
        clock.advance(hours=25 if shop.traits.etags == "stuck" else shop.chance.choice([6, 30]))
        happened = let_time_pass(shop) if 0 < number < CRAWLS - 2 else []
        is_first = len(analyst.beliefs) < 3
        shop.faults = draw_faults(shop, is_first) if number < CRAWLS - 2 else Faults()
        is_healthy = shop.faults == Faults()
        run = await crawler.crawl()
        items, changes = (
            world.rows("items", seller_id=crawler.seller),
            world.rows("changes", run_id=run.id),
        )
        wrong = {name: value for name, value in vars(shop.faults).items() if value}
        told = [(each.kind, each.name, each.old, each.new) for each in changes]
        story.append(f"{number}: {happened} {wrong or ''} → {run.status} {run.error or ''} {told}")
        faults = analyst.review(items, changes, is_healthy, clock.now)
        counts.update(crawls=1, faulty=not is_healthy, changes=len(changes), wrong=len(faults))
        if faults:
            return counts, "\n".join(story + faults)
    return counts, None
