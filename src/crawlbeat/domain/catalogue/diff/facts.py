"""What a comparison needs to know of its run."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CrawlFacts:
    run_id: int
    recipe: int  # its digest
    discovery: int  # the digest of only those parts that decide which products are found
    began: float
    now: float
    is_automatic: bool = True
    is_cut_short: bool = False
    is_accepted: bool = False  # a user has said that the suspect crawl is right
