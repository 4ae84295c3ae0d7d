"""The rows of a table of venues, from JSON, CSV or xlsx."""

from __future__ import annotations

import csv
import io
import re
from datetime import time
from itertools import zip_longest
from pathlib import PurePath
from typing import Any, Iterable, Sequence

from ..errors import TrackerError
from .reading import decode, parse_json

SUFFIXES = (".json", ".csv", ".tsv", ".xlsx")
_HEADER_WITHIN = 20
_Grid = Sequence[Sequence[Any]]


def read_table(content: bytes, name: str, slots: Iterable[str], domain: str = "") -> Any:
    """A JSON file's content, or a table's rows. The header is the row that names most of the ``slots``."""
    suffix, wanted = PurePath(name).suffix.lower(), set(map(squash, slots))
    if suffix == ".xlsx":
        grid = _sheet(content, name, wanted, domain)
    elif suffix in (".csv", ".tsv"):
        grid = _cells(decode(content, name), name, wanted)
    elif suffix in (".xls", ".ods", ".numbers"):
        raise TrackerError(f"cannot read {name}; save it as xlsx or CSV")
    else:
        return parse_json(content, name)
    return _rows(grid, name, wanted)


def squash(name: str) -> str:
    """A column's or a slot's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def _cells(text: str, name: str, wanted: set[str]) -> _Grid:
    def parted_by(delimiter: str, strict: bool = False) -> _Grid:
        lines = io.StringIO(text, newline="")
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))

    try:
        return parted_by(max(",;\t|", key=lambda delimiter: _header(parted_by(delimiter), wanted)[0]), strict=True)
    except csv.Error as error:
        raise TrackerError(f"{name} is not valid CSV: {error}; check its quotes") from None


def _sheet(content: bytes, name: str, wanted: set[str], domain: str) -> _Grid:
    """The only sheet with a slot's column, or else the one that is named after the domain."""
    from openpyxl import load_workbook

    try:
        sheets = load_workbook(io.BytesIO(content), data_only=True).worksheets
    except Exception as error:  # It passes on whatever its parsers of zip and XML raise.
        raise TrackerError(f"{name} is damaged or is no xlsx file: {error}") from None
    grids = {sheet.title: _sheet_cells(sheet) for sheet in sheets}
    titles = [title for title, grid in grids.items() if _header(grid, wanted)[0]]
    named = [title for title in titles if domain and squash(domain) in squash(title)] or titles
    if len(named) > 1:
        raise TrackerError(f"{name} has venues in the sheets {', '.join(named)}; name just one of them {domain!r}")
    return grids[named[0]] if named else []


def _sheet_cells(sheet: Any) -> _Grid:
    """A cell that is merged down a column holds for each of its rows."""
    grid = [[f"{cell:%H:%M}" if isinstance(cell, time) else cell for cell in row] for row in sheet.values]
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid


def _header(grid: _Grid, wanted: set[str]) -> tuple[int, int]:
    """How many slots the header names, and its place."""
    counts = [len(wanted.intersection(squash(str(cell)) for cell in row)) for row in grid[:_HEADER_WITHIN]] or [0]
    return max(counts), counts.index(max(counts))


def _rows(grid: _Grid, name: str, wanted: set[str]) -> list[dict[str, Any]]:
    count, place = _header(grid, wanted)
    if not count:
        raise TrackerError(f"{name} has no header with a column that is named as a slot: {', '.join(sorted(wanted))}")
    header = [squash(str(cell or "")) for cell in grid[place]]
    for column in sorted(wanted):
        if header.count(column) > 1:
            raise TrackerError(f"{name} has two columns for {column}")
    rows = []
    for number, row in enumerate(grid[place + 1 :], place + 2):
        if any(map(_is_filled, row[len(header) :])):
            raise TrackerError(f"line {number} of {name} has more cells than its header; put such a value in quotes")
        if any(map(_is_filled, row)) and row != grid[place]:
            rows.append({column: cell for column, cell in zip_longest(header, row) if column in wanted})
    return rows


def _is_filled(cell: Any) -> bool:
    return cell is not None and bool(str(cell).strip())
