"""Tables as CSV, Markdown and an Excel workbook."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from orchestrator.report.table import Cell, Table, one_line, rows_of

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&$~#]")


def write_tables(tables: Sequence[Table], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for table in tables:
        _write_csv(table, folder / f"{table.name}.csv")
        (folder / f"{table.name}.md").write_text(markdown(table), encoding="utf-8")


def _write_csv(table: Table, path: Path) -> None:
    columns = table.data()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_csv_field(column.key) for column in columns)
        writer.writerows(map(_csv_field, row) for row in zip(*(column.values for column in columns), strict=True))


def _csv_field(value: Any) -> Any:
    if not isinstance(value, str):
        return "" if pd.isna(value) else value
    text = one_line(value)
    # CSV has no types: only a leading apostrophe keeps a spreadsheet from running a name as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1 else text


def markdown(table: Table) -> str:
    def escaped(text: object) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))

    def written(cell: Cell) -> str:
        return f"**{escaped(cell)}**" if cell.best else escaped(cell)

    rows = [
        [escaped(column.title) for column in table.shown],
        [":--" if column.style is None else "--:" for column in table.shown],
        *([written(cell) for cell in row] for row in rows_of(table.shown)),
    ]
    if table.has_foot:
        rows.append([escaped(column.foot) for column in table.shown])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"### {escaped(table.title)}", grid, *map(escaped, table.notes)]) + "\n"
