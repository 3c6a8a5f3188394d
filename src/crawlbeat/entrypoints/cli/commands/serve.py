"""The `serve` and `worker` commands."""

import time
from contextlib import ExitStack
from typing import Annotated

import typer

from crawlbeat.domain.common.errors import Invalid, Unavailable
from crawlbeat.entrypoints import serving
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.terminal import say


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 is everywhere.")
    ] = serving.DEFAULT_HOST,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="8000 with the api role, else none."),
    ] = None,
    roles: Annotated[
        str, typer.Option(metavar="LIST", help="The parts that this process runs.")
    ] = ",".join(serving.ROLES),
) -> None:
    """Run the scheduler, the worker, the API and the dashboard, until Ctrl-C or SIGTERM.

    Until an admin has a password, each start prints a link that signs in once.

    \b
    Examples:
      crawlbeat serve
      crawlbeat serve --roles worker --port 8001   # the port answers /healthz and /readyz
    """
    chosen = list(dict.fromkeys(roles.lower().replace(",", " ").split()))
    if not chosen or not set(chosen) <= set(serving.ROLES):
        raise Invalid(f"choose among {', '.join(serving.ROLES)}", field="--roles")
    if port is None and "api" in chosen:
        port = serving.DEFAULT_PORT
    with ExitStack() as stack:
        stop = stack.enter_context(serving.stop_on_signals())
        listener = None if port is None else stack.enter_context(serving.listen(host, port))
        db = stack.enter_context(database(is_server=True))
        signer = db.signer()

        def announce() -> None:
            from crawlbeat.application.accounts.tokens import first_link

            if not listener:
                return
            # On standard output, so that the link stays out of the logs.
            address = serving.address_of(listener)
            print(f"Listening on {address}", flush=True)
            if "api" in chosen and (token := db.write(first_link, signer)):
                link = serving.sign_in_link(db.settings.public_url or address, token)
                print(f"Sign in as {db.admin.email}; this link works once:\n{link}", flush=True)

        serving.serve(db.settings, db.store, chosen, listener, stop, announce)


def worker() -> None:
    """Run a Celery worker, until Ctrl-C or SIGTERM. It needs CRAWLBEAT_BROKER_URL.

    One process runs many tasks at a time. Give it the same settings as crawlbeat serve.

    \b
    Example:
      CRAWLBEAT_BROKER_URL=redis://localhost/0 crawlbeat worker
    """
    from crawlbeat.entrypoints.celery_app import CeleryWorker

    with serving.stop_on_signals() as stop, database(is_server=True) as db:
        db.secret()
        celery = CeleryWorker(db.settings, db.store)
        celery.start()
        try:
            say(f"Working on the queue {celery.queue}")
            while not stop.is_asked:
                if not celery.is_alive:
                    raise Unavailable("the worker has stopped; its log says why")
                time.sleep(0.1)
        finally:
            celery.stop(db.settings.shutdown_seconds)
