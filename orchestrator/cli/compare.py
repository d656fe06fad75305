"""`mothlight compare`."""

from pathlib import Path

import click

from orchestrator.cli.output import plain_console


@click.command()
@click.argument("scores", type=click.Path(path_type=Path))
@click.option("--lower-is-better", is_flag=True, help="The scores are errors or costs.")
@click.option("--control", metavar="NAME", help="The method to test the others against.  [default: the best ranked]")
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Write the tables and the diagram here.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
def compare(scores: Path, lower_is_better: bool, control: str | None, out: Path | None, as_json: bool) -> None:
    """Rank and test the methods in any table of scores.

    SCORES has a row per dataset and a column per method, as CSV, TSV, a workbook or Parquet.
    """
    from orchestrator.report.comparison import compare_file

    comparison = compare_file(scores, lower_is_better, control)
    if out:
        comparison.write(out)
    if as_json:
        click.echo(comparison.as_json())
    else:
        comparison.show(plain_console())
        click.echo(
            f"Files are in {out}" if out else "Add --out DIR for every table and the critical-difference diagram."
        )
