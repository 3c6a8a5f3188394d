"""Routes for the files that export steps wrote."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from crawlbeat.adapters.files.tables import MEDIA_TYPES
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.application.workflows import exports
from crawlbeat.application.workflows.views import ExportView
from crawlbeat.entrypoints.api.catalogue import FILES
from crawlbeat.entrypoints.api.dependencies import Caller, Cursor, Limit

router = APIRouter(prefix="/exports", tags=["exports"])


@router.get("")
async def list_exports(
    caller: Caller,
    seller_id: str | None = None,
    run_id: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[ExportView]:
    """The files that export steps wrote and that have not expired, newest first."""
    return await caller.read(exports.list_exports, limit, cursor, seller_id, run_id)


@router.get("/{id}")
async def read_export(caller: Caller, id: str) -> ExportView:
    return await caller.read(exports.read_export, id)


@router.get("/{id}/download", response_class=StreamingResponse, responses=FILES)
async def download_export(caller: Caller, id: str) -> StreamingResponse:
    file, content = await caller.call(exports.download, id)
    headers = {
        "Content-Disposition": f'attachment; filename="{file["filename"]}"',
        "Content-Length": str(file["size"]),
    }
    return StreamingResponse(content, media_type=MEDIA_TYPES[file["format"]], headers=headers)
