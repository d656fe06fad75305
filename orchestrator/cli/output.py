"""Results go to standard output, and everything else to standard error."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

PIPE_WIDTH = 120  # a file has no edge, so tables need not be cut at 80


def say(message: str) -> None:
    click.echo(message, err=True)


def plain_console() -> "Console":
    """Markup is off, so that brackets and colons in users' names stay text."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, PIPE_WIDTH)
    return console
