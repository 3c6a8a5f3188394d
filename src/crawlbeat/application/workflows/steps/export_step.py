"""The `export` step: a table written into the database piece by piece, and shown once whole."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from crawlbeat.application.catalogue import exports
from crawlbeat.application.catalogue.exports import Row
from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter
from crawlbeat.application.engine.handler import Done, LeasedTask, hold_lease
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.application.workflows.steps import attempts
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.exports import ExportFile

CHUNK_BYTES = 256 * 1024


@dataclass
class ExportStep:
    store: Store
    stream_table: Callable[[Iterable[Row], Sequence[str], Any], Iterator[bytes]]
    public_url: str

    async def __call__(self, work: LeasedTask) -> Done:
        # After a timeout or a cancellation, the thread stops at its next write: the lease is gone.
        async with attempts.time_limit(work):
            try:
                return await asyncio.to_thread(self._export, work)
            except Invalid as error:
                raise TaskFailure(ErrorClass.VALIDATION, error.message) from None

    def _export(self, work: LeasedTask) -> Done:
        export = work.step.export
        assert export
        if not work.run.seller_id:
            raise TaskFailure(ErrorClass.VALIDATION, "an export needs a seller")
        file = self.store.write(_begin, work)
        rows, columns = self._table(work, file)
        for chunk in _chunks(self.stream_table(_counted(rows, file), columns, file.format)):
            self.store.write(_append, work, file, chunk)
            file.chunk_count += 1
            file.size += len(chunk)

        def publish(tx: Transaction) -> None:
            expiry = tx.now + timedelta(days=export.keep_days)
            tx.exports.save([replace(file, is_complete=True, expires_at=expiry)])

        url, link = self.public_url + file.path, self.public_url + file.link
        output = {"id": file.uuid, "rows": file.row_count, "url": url, "link": link}
        return Done(output=output, effect=publish)

    def _table(self, work: LeasedTask, file: ExportFile) -> tuple[Iterator[Row], Sequence[str]]:
        if file.what == "changes":
            changes = ChangeFilter(OwnerScope(file.user_id), run_id=work.run.id)
            return exports.change_rows(self.store, changes), exports.CHANGE_COLUMNS
        items = ItemFilter(OwnerScope(file.user_id), seller_id=file.seller_id)
        columns = [] if file.format == "jsonl" else exports.item_columns(self.store, items)
        return exports.item_rows(self.store, items), columns


def _begin(tx: Transaction, work: LeasedTask) -> ExportFile:
    run, export = work.run, work.step.export
    assert export
    hold_lease(tx, work.task)
    abandoned_at = tx.now + timedelta(seconds=attempts.timeout_of(work))
    file = ExportFile(
        run.user_id, run.id, run.seller_id, export.what, export.format, tx.now, abandoned_at
    )
    tx.exports.add([file])
    return file


def _append(tx: Transaction, work: LeasedTask, file: ExportFile, chunk: bytes) -> None:
    hold_lease(tx, work.task)
    tx.exports.add_chunk(file.id, file.chunk_count, chunk)


def _counted(rows: Iterable[Row], file: ExportFile) -> Iterator[Row]:
    for row in rows:
        file.row_count += 1
        yield row


def _chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    waiting = bytearray()
    for piece in pieces:
        waiting += piece
        while len(waiting) >= CHUNK_BYTES:
            yield bytes(waiting[:CHUNK_BYTES])
            del waiting[:CHUNK_BYTES]
    if waiting:
        yield bytes(waiting)
