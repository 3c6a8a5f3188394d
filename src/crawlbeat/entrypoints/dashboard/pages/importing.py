"""The page that imports sellers from a file."""

from typing import Any

from starlette.datastructures import UploadFile
from starlette.responses import Response

from crawlbeat.adapters.files.sellers.reader import BadRows, read_sellers
from crawlbeat.adapters.files.sellers.rows import MAX_FILE_BYTES
from crawlbeat.application.catalogue import imports
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import counted
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.entrypoints.dashboard.pages.workflows import workflow_choices
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages
from crawlbeat.entrypoints.dashboard.timing import timing_context, typed_spec

pages = Pages()

ENCODINGS = {
    "": "Unicode (usual)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp949": "Korean (CP949, EUC-KR)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "mac_roman": "Mac Roman",
    "utf-16-le": "UTF-16 without a byte order mark",
}


@pages.get("/sellers/import")
def import_form(request: DashboardRequest, **preview: Any) -> Response:
    return request.render(
        "seller_import.html",
        encodings=ENCODINGS,
        max_bytes=MAX_FILE_BYTES,
        workflows=workflow_choices(request),
        bad_rows=request.error.problems if isinstance(request.error, BadRows) else [],
        preview=preview,
        **timing_context(request),
    )


@pages.post("/sellers/import", form=import_form, max_bytes=MAX_FILE_BYTES + 1_000_000)
def import_sellers(request: DashboardRequest) -> Response:
    listed, timing, is_preview = (
        _uploaded(request),
        typed_spec(request),
        request.text("do") != "import",
    )
    workflow = request.text("workflow") if timing else None
    rate = request.settings.host_rate
    report = imports.import_sellers(
        request.store, request.user, listed, timing, workflow or None, is_preview, host_rate=rate
    )
    if is_preview:
        return import_form(request, sellers=listed, report=report)
    notice = (
        f"Imported {counted(len(listed), 'seller')}: {report['created']:,} new, "
        f"{report['updated']:,} updated, {report['unchanged']:,} unchanged."
    )
    warnings = report["warnings"]
    return request.redirect(
        "/sellers", " ".join([notice, *warnings[:1]]), "warn" if warnings else "good"
    )


def _uploaded(request: DashboardRequest) -> list[Seller]:
    upload = request.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise Invalid("choose a file", field="file")
    try:
        return read_sellers(upload.file.read(), upload.filename, request.text("encoding") or None)
    except Invalid as error:
        error.message = error.message.replace("with --encoding", "below")
        raise
