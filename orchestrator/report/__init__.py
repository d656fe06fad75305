"""Statistics, tables, figures and one page, from stored records alone."""

from orchestrator.report.build import Report, build_report

__all__ = ["Report", "build_report"]
