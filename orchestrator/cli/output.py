"""Results go to standard output, and everything else to standard error."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console


def say(message: str) -> None:
    click.echo(message, err=True)


def plain_console() -> "Console":
    """Markup is off, so that brackets and colons in users' names stay text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)
