"""The state of one crawl, which is stored with its run."""

from dataclasses import dataclass, field

from crawlbeat.domain.catalogue.coverage import Coverage


@dataclass(slots=True)
class CrawlState:
    id: str = ""  # new each time the step starts over, so that old tasks hide no page
    began: float = 0.0  # Unix time
    catalogue: int = 0  # its id
    max_pages: int = 0
    recipe: int = 0  # its digest
    version: int = 0  # a digest of the recipe and the seller, on which cached pages depend
    has_stuck_validators: bool = False
    too_deep: list[int] = field(default_factory=list)  # the keys of links past the depth cap
    cut_short: str | None = None  # says which limit was hit
    rechecked: bool = False  # the pages of unseen items have been asked for
    confirmed: bool = False  # surprising pages have been fetched a second time
    suspect: bool = False
    accepted: bool = False  # it was suspect, and a user accepted it
    coverage: Coverage | None = None
