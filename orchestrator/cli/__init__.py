"""The `mothlight` command. Each module imports what is slow inside its command, so that --help answers at once."""

from typing import Any

import click

from orchestrator.cli import compare, listing, select, stored, submit, sweep
from orchestrator.version import __version__

BAD_INPUT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except (ValueError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            resumes = ctx.invoked_subcommand in ("sweep", "select")
            advice = " Finished tasks are stored; the same command resumes." if resumes else ""
            click.echo(f"\nInterrupted.{advice}", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mothlight")
def main() -> None:
    """Pick small feature subsets with binary metaheuristics, and compare the methods honestly.

    Try `mothlight sweep quick`, or `mothlight select FILE --target COLUMN` on your own data.
    """


for _command in (
    sweep.sweep,
    select.select,
    stored.status,
    stored.report,
    compare.compare,
    listing.list_,
    *submit.COMMANDS,
):
    main.add_command(_command)
