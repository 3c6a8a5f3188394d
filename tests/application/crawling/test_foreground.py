from crawlbeat.application.accounts.users import first_admin
from crawlbeat.application.crawling.foreground import begin_crawl
from crawlbeat.application.workflows.workflows import ensure_workflow
from crawlbeat.domain.execution.hosts import Host, HostLimits
from crawlbeat.domain.execution.run import RunOptions


def test_a_resumed_crawl_goes_at_its_new_rate(store):
    admin = store.write(first_admin)
    workflow = store.write(ensure_workflow, admin)["id"]

    def begin(**limits):
        url = "https://shop.example/"
        return store.write(begin_crawl, admin, url, workflow, RunOptions(**limits))

    first, _ = begin(rate=500, connections=4)
    again, is_resumed = begin(rate=1)
    assert (again.id, is_resumed) == (first.id, True)
    [stored] = store.read(lambda tx: tx.run_queries.find([first.id]))
    assert Host("shop.example").limits(HostLimits(2, 8), stored.options) == HostLimits(1, 8)
