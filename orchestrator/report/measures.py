"""What is measured of a run, and how each measure is shown. Titles say whether the search optimised a score."""

from dataclasses import dataclass
from typing import Any

from orchestrator.report.study import Study
from orchestrator.report.table import Style, fixed, percent
from orchestrator.report.verdicts import listed

HELD_OUT = "Held-out scores come from rows that the search never saw, pooled over a run's outer folds."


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
    return [*([HELD_OUT] if study.nested else []), optimism(study), *other_settings(study), *study.caveats]


def optimism(study: Study) -> str:
    """What search scores are worth, which depends on what each method chose with the rows that score it."""
    fixed_methods = [m for m in study.methods if m not in study.selectors and not study.protocols[m]["tune"]]
    choosers = study.examples["algorithm"].drop(fixed_methods)
    if choosers.empty and fixed_methods:
        return "Nothing was selected or tuned, so search scores are plain cross-validated scores."
    cause = "were optimised by the search itself"
    if set(choosers) == {"f-score"}:
        cause = "come from the rows on which the features were chosen"
    exception = f" The exception is {listed(fixed_methods)}, where nothing is chosen." if fixed_methods else ""
    return f"Search scores {cause}, so they overstate performance on new data.{exception}"


def other_settings(study: Study) -> list[str]:
    """A sentence on the methods that override the sweep's budget, classifier or fitness, if any do."""

    def own(protocol: dict[str, Any]) -> str:
        classifier = protocol.get("classifier")
        ignored = {"k"} if classifier != "knn" else set()
        ignored |= {"C", "gamma", "tune"} if classifier != "svm" else {"C", "gamma"} if protocol["tune"] else set()
        return ", ".join(
            f"{name} = {value}"
            for name, value in protocol.items()
            if name not in ignored and study.spec.get(name, value) != value
        )

    methods: dict[str, list[str]] = {}
    for method, protocol in study.protocols.items():
        methods.setdefault(own(protocol), []).append(method)
    groups = [f"{listed(names)} ({settings})" for settings, names in methods.items() if settings]
    return [f"Other settings than the sweep's apply to {'; '.join(groups)}."] if groups else []
