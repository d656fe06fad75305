"""CSV that a spreadsheet shows, and never runs."""

from typing import Any

import pandas as pd


def inert(value: Any) -> Any:
    """CSV has no types: only a leading apostrophe keeps a spreadsheet from taking text for a formula."""
    if not isinstance(value, str) or len(value) < 2 or not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    try:
        float(value)
    except ValueError:
        return f"'{value}"
    return value


def csv_bytes(table: pd.DataFrame) -> bytes:
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(inert))
    return safe.rename(columns=inert).to_csv(index=False).encode()
