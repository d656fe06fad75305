"""Looking up what a user named, with an error that says what would work."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import TypeVar

T = TypeVar("T")


def unknown(kind: str, name: object, choices: Collection[str]) -> str:
    near = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" (did you mean {near[0]!r}?)" if near else ""
    return f"unknown {kind} {name!r}{hint}; choose from {', '.join(choices) or 'nothing: there is none'}"


def look_up(kind: str, name: str, table: Mapping[str, T]) -> T:
    """The entry for `name`, whatever its letter case."""
    key = str(name).strip().lower()
    if key not in table:
        raise ValueError(unknown(kind, name, table))
    return table[key]
