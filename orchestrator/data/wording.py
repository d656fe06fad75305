"""Counts and lists as they appear in accounts and errors. Users' text is quoted, escaped and cut short."""

from collections.abc import Iterable


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def abbreviated(items: Iterable[object], most: int = 6) -> str:
    shown = [str(item) for item in items]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def listed(names: Iterable[str], most: int = 6) -> str:
    return abbreviated(map(quoted, names), most)


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def about(dataset: str, sentence: str) -> str:
    """A sentence that says which dataset it speaks of."""
    return sentence if sentence.startswith(f"{dataset} ") else f"{dataset}: {sentence}"
