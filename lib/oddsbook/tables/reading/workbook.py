"""Opening a table's file. An xlsx workbook has its cost known before it is unpacked."""

import io
import re
import warnings
import zipfile
from dataclasses import replace
from decimal import Decimal
from typing import Any

from oddsbook import limits
from oddsbook._support.textfile import Source, decode, read_bytes
from oddsbook.errors import OddsbookError, quoted
from oddsbook.tables.reading.cells import is_number, tidy
from oddsbook.tables.reading.grid import CellTest, Grid, Row, choices, split_text, trimmed

__all__ = ["read_grid", "read_sheet"]

#: openpyxl streams rows and shared strings one at a time, and holds every other part whole.
_STREAMED = re.compile(r"xl/(?:worksheets/[^/]*|sharedStrings)\.xml", re.IGNORECASE)
_UNREAD = re.compile(r"xl/(?:media/|calcChain|pivotCache/pivotCacheRecords|printerSettings/|embeddings/)")
_PIECE = re.compile(rb"<(?:\w{1,9}:)?(?:row|si)[ >/]")
_FEW_ROWS = 3


def _too_large(name: str, limit: str) -> OddsbookError:
    return OddsbookError(f"{name} passes the limit of {limit}. Save the one sheet as CSV.")


def _check_counts(name: str, rows: int, cells: int) -> None:
    if cells > limits.MAX_WORKBOOK_CELLS:
        raise _too_large(name, f"{limits.MAX_WORKBOOK_CELLS:,} cells, empty ones included")
    if rows > limits.MAX_WORKBOOK_ROWS:
        raise _too_large(name, f"{limits.MAX_WORKBOOK_ROWS:,} rows")


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not any(part.startswith("xl/") and part.endswith(".xml") for part in archive.namelist()):
            raise OddsbookError(f"{name} is not an xlsx workbook. Save the table as xlsx or CSV.")
        parts = [part for part in archive.infolist() if not _UNREAD.match(part.filename)]
        if sum(part.file_size for part in parts) > limits.MAX_WORKBOOK_UNPACKED_BYTES:
            raise _too_large(name, f"{limits.MAX_WORKBOOK_UNPACKED_BYTES // 2**20} MB, unpacked")
        cells = 0
        for part in parts:
            longest = part.file_size
            if longest > limits.MAX_WORKBOOK_PIECE_BYTES and _STREAMED.fullmatch(part.filename):
                with archive.open(part) as file:
                    xml = file.read(part.file_size)
                pieces = _PIECE.split(xml, limits.MAX_WORKBOOK_ROWS + 1)
                cells += xml.count(b"<c")
                _check_counts(name, len(pieces) - 1, cells)
                longest = max(map(len, pieces))
            if longest > limits.MAX_WORKBOOK_PIECE_BYTES:
                raise _too_large(name, f"{limits.MAX_WORKBOOK_PIECE_BYTES // 2**20} MB for a row or styles")


def _text(cell: Any) -> str:
    """Return a cell as a CSV export would hold it, but with all its digits."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    if "%" in cell.number_format:
        literal = "%" not in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
        return f"{Decimal(repr(value)).scaleb(0 if literal else 2):f}%"
    return repr(value)


def _grids(sheets: list[Any], name: str) -> dict[str, Grid]:
    grids = {}
    cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record a size that is too small, or the whole sheet.
        rows: list[Row] = []
        for row in sheet.iter_rows():
            cells += len(row) + 1
            _check_counts(name, len(rows) + 1, cells)
            rows.append(trimmed(map(_text, row)))
        grids[sheet.title] = Grid(f"{name}, sheet {sheet.title!r}", rows, "")
    return grids


def _choose(book: Any, name: str, wanted: str | None) -> Grid:
    if wanted is None:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.title.casefold() == str(wanted).casefold()]
    if not sheets:
        titles = choices(sheet.title for sheet in book.worksheets)
        raise OddsbookError(f"{name} has no sheet {quoted(wanted)}. Its sheets are {titles}.")
    grids = _grids(sheets, name)
    sizes = {title: sum(any(map(is_number, row)) for row in grid.rows) for title, grid in grids.items()}
    enough = min(_FEW_ROWS, max(sizes.values()))
    filled = [title for title, size in sizes.items() if size >= enough]
    if enough and len(filled) > 1:
        raise OddsbookError(
            f"{name} has numbers on the sheets {choices(filled)}. "
            f"Choose one with sheet={filled[0]!r}. Or save that sheet as CSV."
        )
    chosen = max(filled, key=lambda title: sum(map(bool, grids[title].rows)))
    others = (f"sheet {quoted(title)}, which was not chosen" for title in book.sheetnames if title != chosen)
    return replace(grids[chosen], passed_over=tuple(others))


def read_sheet(data: bytes, name: str, sheet: str | None) -> Grid:
    """Return the named sheet, or the one visible sheet with a table. Formulas give their saved values."""
    import openpyxl

    try:
        _check_size(data, name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            return _choose(book, name, sheet)
    except OddsbookError:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl.
        raise OddsbookError(
            f"{name} is damaged, or is not an xlsx workbook ({str(error)[:100]}). Save it again, or as CSV."
        ) from error


def read_grid(source: Source, what: str, sheet: str | None = None, is_value: CellTest = is_number) -> Grid:
    """Return the cells of a text file or a workbook. Its content tells which it is, not its name."""
    data, name = read_bytes(source, what)
    if data.startswith(b"PK\x03\x04"):
        return read_sheet(data, name, sheet)
    if sheet is not None:
        raise OddsbookError(f"{name} is not a workbook, so it has no sheet {quoted(sheet)}. Leave sheet out.")
    return split_text(decode(data, name), name, is_value)
