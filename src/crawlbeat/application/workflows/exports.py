"""Lists and downloads the files that export steps wrote."""

from collections.abc import Iterator, Sequence

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import given
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.application.workflows.views import ExportView
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.text import is_uuid
from crawlbeat.domain.common.time import iso
from crawlbeat.domain.workflows.exports import ExportFile


def list_exports(
    tx: Transaction,
    user: User,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    seller: str | None = None,
    run: str | None = None,
) -> ResultPage[ExportView]:
    """Lists the files that have not expired, newest first."""
    wanted = given(
        seller_id=access.seller(tx, user, seller).id if seller else None,
        run_id=access.run(tx, user, run).id if run else None,
    )
    return pagination.page(
        limit,
        lambda most: tx.export_queries.available(
            access.scope_of(user), most, pagination.after_id(cursor), **wanted
        ),
        lambda found: _views(tx, found),
    )


def read_export(tx: Transaction, user: User, ref: str) -> ExportView:
    return _views(tx, [_find(tx, user, ref)])[0]


def download(store: Store, user: User, ref: str) -> tuple[ExportView, Iterator[bytes]]:
    """Checks permissions now. The iterator then reads each chunk in its own transaction."""
    file = store.read(_find, user, ref)
    content = (store.read(_chunk, file, position) for position in range(file.chunk_count))
    return store.read(_views, [file])[0], content


def _chunk(tx: Transaction, file: ExportFile, position: int) -> bytes:
    if (content := tx.export_queries.chunk(file.id, position)) is None:
        raise access.missing("export", file.uuid)
    return content


def _find(tx: Transaction, user: User, ref: str) -> ExportFile:
    found = tx.export_queries.available(ALL_OWNERS, 1, uuid=ref.lower()) if is_uuid(ref) else []
    file = access.only(found, "export", ref)
    access.require_owner(user, file.user_id, "export")
    return file


def _views(tx: Transaction, found: Sequence[ExportFile]) -> list[ExportView]:
    labels = tx.directory.labels(
        sellers=[file.seller_id for file in found], runs=[file.run_id for file in found]
    )
    views: list[ExportView] = []
    for file in found:
        seller, run = labels["sellers"].get(file.seller_id), labels["runs"].get(file.run_id)
        views.append(
            {
                "id": file.uuid,
                "run_id": run.uuid if run else None,
                "seller_id": seller.uuid if seller else None,
                "seller": seller.name if seller else None,
                "what": file.what,
                "format": file.format,
                "filename": file.filename,
                "rows": file.row_count,
                "size": file.size,
                "url": file.path,
                "created_at": iso(file.created_at),
                "expires_at": iso(file.expires_at),
            }
        )
    return views
