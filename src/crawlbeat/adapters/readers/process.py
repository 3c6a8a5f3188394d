"""A process that reads pages for a worker: batches in on standard input, readings out."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress
from functools import lru_cache

from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading, PageRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.plans import plan_for

MAX_MEMORY_BYTES = 2 * 1024**3


def serve(seconds_a_batch: float) -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    gc.freeze()
    with open(os.devnull, "w") as nowhere, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            batch = pickle.load(requests)
            # This ends the process even while it is deep inside a parser.
            faulthandler.dump_traceback_later(seconds_a_batch, exit=True, file=nowhere)
            readings = [_read(*page) for page in batch]
            faulthandler.cancel_dump_traceback_later()
            replies.write(pickle.dumps(readings))
            replies.flush()


def _read(plan: bytes, request: PageRequest, response: WebResponse) -> PageReading | TaskFailure:
    try:
        return _plan(plan).read(request, response)
    except TaskFailure as failure:
        return TaskFailure(failure.kind, failure.reason, failure.retry_after)
    except Exception as error:
        reason = f"the page could not be read: {type(error).__name__}: {error}"
        return TaskFailure(ErrorClass.EXECUTION, reason)


@lru_cache(maxsize=512)
def _plan(crawl_and_seller: bytes) -> CrawlPlan:
    return plan_for(*pickle.loads(crawl_and_seller))


if __name__ == "__main__":
    serve(float(sys.argv[1]))
