import io
import random
import zipfile
from datetime import date

import openpyxl
import pytest

from crawlbeat.adapters.files.sellers.reader import BadRows, read_sellers
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.crawling.pages import Seller

CLEAN = "name,url,code\n김치 가게,https://a.example/,00731\nBolt,https://b.example/shop,7\n"
SELLERS = [
    Seller("김치 가게", "https://a.example/", {"code": "00731"}),
    Seller("Bolt", "https://b.example/shop", {"code": "7"}),
]
TABLE = [line.split(",") for line in CLEAN.splitlines()]


def workbook(*sheets, number_format=None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
    book.save(out)
    return out.getvalue()


def repacked(data, name, change):
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if name in part else old.read(part))
    return out.getvalue()


def problems(data):
    with pytest.raises(BadRows) as refused:
        read_sellers(data)
    assert all(f"line {line}: {why}" in str(refused.value) for line, why in refused.value.problems)
    return dict(refused.value.problems)


SAVED = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Our sellers; 2027,,\n\n" + CLEAN,
    "empty rows and cells": CLEAN.replace("\n", ",,\n,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "no scheme": CLEAN.replace("https://", ""),
    "joined": CLEAN + "\ufeff" + CLEAN,
    "guarded zeros": CLEAN.replace("00731", '="00731"'),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "case and order": 'CODE,Url,Name\n00731,a.example,"김치\n가게"\n7,b.example/shop,Bolt',
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_way_of_saving_gives_the_same_sellers(way, encoding):
    assert read_sellers(SAVED[way].encode(encoding)) == SELLERS


@pytest.mark.parametrize("encoding", ["cp949", "utf-16-le", "utf-16-be"])
def test_other_encodings_must_be_named(encoding):
    with pytest.raises(Invalid, match="--encoding"):
        read_sellers(CLEAN.encode(encoding))
    assert read_sellers(CLEAN.encode(encoding), encoding=encoding) == SELLERS


@pytest.mark.parametrize("encoding", ["klingon", "hex", "punycode", "a\0"])
def test_unknown_encodings(encoding):
    with pytest.raises(Invalid, match="unknown encoding"):
        read_sellers(b"a.example", encoding=encoding)


@pytest.mark.parametrize("top", ["", "URL\n", "Our shops\n\n", "# from a.example\n"])
def test_a_plain_list(top):
    sellers = read_sellers(f"{top}a.example\n\nhttps://a.example/\nb.example/?ids=1,2\n".encode())
    urls = ["https://a.example/", "https://b.example/?ids=1,2"]
    assert sellers == [Seller(url, url) for url in urls]


def test_urls_above_the_header_of_a_joined_list_are_kept():
    sellers = read_sellers(b"Shops of c.example\na.example\nurl\nb.example\n")
    assert [seller.url for seller in sellers] == ["https://a.example/", "https://b.example/"]


def test_headings_become_variable_names_and_empty_cells_none():
    [seller] = read_sellers("url,Seller-Code (EU),지역,note\na.example,1,서울,\n".encode())
    assert seller.vars == {"seller_code_eu": "1", "지역": "서울"}


def test_all_bad_rows_are_listed_by_line():
    causes = {
        "B,": "url is empty",
        "C,ftp://c.example": "not a web address",
        "D,pending": "not a web address",
        "E,12.5": "not a web address",
        "F,f.example/a f.example/b": "not one web address",
        "A,other.example": "on line 2 with other values",
        "G, Inc,g.example": "3 cells",
        "H\0,h.example": "U+0000",
        "I" * 201 + ",i.example": "name is longer than 200",
        ",j.example/" + "j" * 200: "stands in for a name",
        '"K" Ltd,k.example': "quote",
        '"L,l.example\nM,m.example': "quote",
    }
    found = problems("\n".join(['name,url\nA,"a.example\n"', *causes]).encode())
    assert list(found) == list(range(4, 4 + len(causes)))
    for problem, cause in zip(found.values(), causes.values(), strict=True):
        assert cause in problem


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "lists no sellers"),
        (b"name,url\n", "lists no sellers"),
        (b"name,website\nA,a.example\n", "no column is named url"),
        (b"https://a.example/?seller=1,Acme\n", "no column is named url"),
        (b"b.example\nhttps://a.example/,Acme\n", "line 2: .* several columns"),
        (b"url,Code,code\na.example,1,2\n", "two columns are named 'code'"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"PK\x03\x04", "damaged"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(Invalid, match=cause):
        read_sellers(data)


def test_xlsx_finds_the_sheet_and_the_header():
    offset = [["Sellers"], [], *([None, *row] for row in TABLE)]
    assert read_sellers(workbook([["Notes"]], offset)) == SELLERS
    with pytest.raises(Invalid, match="could be on sheet"):
        read_sellers(workbook(TABLE, TABLE))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (731, "00000", "00731"),
        (731.0, "General", "731"),
        (8801234567890, "General", "8801234567890"),
        (0.1 + 0.2, "General", "0.3"),
        (1234567, "000", "1234567"),
        (12345, r"000\-0000", "001-2345"),
        (7, '"S0-"000', "S0-007"),
        (-1234.505, "#,##0.00_);[Red](#,##0.00)", "-1,234.51"),
        (12900, "[$₩-412]#,##0", "₩12,900"),
        (0.125, "0.0#%", "12.5%"),
        (1500, "0.00E+00", "1500"),
        (date(2027, 3, 1), "d/m/yy", "2027-03-01"),
        (True, "General", "TRUE"),
    ],
)
def test_xlsx_values_are_read_as_displayed(value, number_format, shown):
    data = workbook([["url", "code"], ["a.example", value]], number_format=number_format)
    assert read_sellers(data)[0].vars == {"code": shown}


def test_xlsx_cells_that_lost_their_value_are_bad_rows():
    cells = [["a.example", "#N/A"], ["b.example", 10**17]]
    found = problems(workbook([["url", "code"], *cells]))
    assert "#N/A" in found[2]
    assert "format it as text" in found[3]
    with pytest.raises(Invalid, match="formula without a saved result"):
        read_sellers(workbook([["url", "code"], ["a.example", "=A1"]]))


def in_sheet(xml):
    return repacked(
        workbook(TABLE), "sheet2", lambda old: old.replace(b"</sheetData>", xml + b"</sheetData>")
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"a" * 20_000_001, "larger than 20 MB"),
        (lambda: b"a.example\n" * 100_001, "more than 100,000 rows"),
        (lambda: b"\n" * 2_000_000, "more than 1,048,576 lines"),
        (lambda: b"url" + b",x" * 100, "more than 100 columns"),
        (lambda: in_sheet(b" " * 100_000_000), "unpacks to more than"),
        (lambda: in_sheet(b"<row/>" * 3_000_000), "too many cells"),
        (lambda: in_sheet(b'<row r="999999999999"/>'), "more than 1,048,576 lines"),
    ],
)
def test_limits(make, cause):
    with pytest.raises(Invalid, match=cause):
        read_sellers(make())


def test_any_bytes_are_refused_or_read():
    rng, book, read = random.Random(1), workbook(TABLE), 0

    def damaged(data):
        data = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice(b'",;\t\n\r\0=#[@:<a1\xff')
        return bytes(data)

    files = [damaged(CLEAN.encode()) for _ in range(1000)]
    files += [repacked(book, "sheet2", damaged) for _ in range(50)]
    for data in files:
        try:
            sellers = read_sellers(data)
        except Invalid:
            continue
        read += 1
        assert all(s.url.startswith("http") and s.name and "\0" not in s.name for s in sellers)
    assert read > 50
