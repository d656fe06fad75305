"""A sweep's report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from rich.console import Console

from orchestrator.records import Manifest
from orchestrator.report.contest import Contest
from orchestrator.report.export import write_tables
from orchestrator.report.study import read_study
from orchestrator.report.table import Column, Table, fixed, percent
from orchestrator.report.terminal import print_table


@dataclass(frozen=True)
class Report:
    tables: Sequence[Table]

    def show(self, console: Console) -> None:
        for table in self.tables:
            print_table(console, table)


def build_report(records: pd.DataFrame, manifest: Manifest, folder: Path, lead: Sequence[str] = ()) -> Report:
    study = read_study(records, manifest)
    summary = study.runs.groupby(["dataset", "method"], sort=False)[study.score].agg(["mean", "std"]).reset_index()
    columns = [Column(key, key.title(), list(summary[key])) for key in ("dataset", "method")]
    columns.append(Column(study.score, f"{study.score_name} (%)", list(summary["mean"]), percent, list(summary["std"])))
    tables = [Table("comparison", "Comparison", columns, labels=2)]
    if ranking := Contest(study).ranking:
        ranks = Column("mean_rank", "Mean rank", list(ranking.mean_ranks), fixed(2))
        tables.append(Table("friedman", "Ranks", [Column("method", "Method", list(ranking.mean_ranks.index)), ranks]))
    write_tables(tables, folder / "tables")
    return Report(tables)
