"""What is measured of a run, and how each measure is shown. Titles say whether the search optimised a score."""

from dataclasses import dataclass

from orchestrator.report.study import Study
from orchestrator.report.table import Style, fixed, percent

OPTIMISED = "Search scores were optimised by the search itself, so they overstate performance on new data."
HELD_OUT = (
    "Held-out scores come from rows that the search never saw, pooled over a run's outer folds. "
    "Search scores were optimised by the search; the gap is how far they overstate."
)


@dataclass(frozen=True)
class Measure:
    title: str
    style: Style
    better: int  # 1 if more is better, -1 if less is, 0 if neither


MEASURES = {
    **{
        f"{prefix}_{name}": Measure(f"{source} {name.replace('_', ' ')} (%)", percent, 1)
        for prefix, source in (("search", "Search"), ("test", "Held-out"))
        for name in ("accuracy", "balanced_accuracy", "sensitivity", "specificity")
    },
    "test_f1": Measure("Held-out F1 (%)", percent, 1),
    "test_mcc": Measure("Held-out MCC", fixed(3), 1),
    "gap": Measure("Gap (points)", percent, 0),
    "n_selected": Measure("Features kept", fixed(1), -1),
    "fitness": Measure("Search fitness", fixed(4), -1),
    "stability": Measure("Stability", fixed(2), 0),
    "evaluations": Measure("Evaluations", fixed(0), 0),
    "seconds": Measure("Seconds", fixed(2), 0),
}


def standing_notes(study: Study) -> list[str]:
    """What belongs beside every table of a study's scores."""
    return [HELD_OUT if study.nested else OPTIMISED, *study.caveats]
