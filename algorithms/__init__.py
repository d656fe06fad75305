"""Feature selection on arrays. The names in `__all__` are the public interface; the rest may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from algorithms.definition import optimiser
from algorithms.search import Search, Steps
from algorithms.transfer import transfer_function

if TYPE_CHECKING:
    from algorithms.evaluation.evaluator import SubsetEvaluator
    from algorithms.selector import SwarmSelector

__all__ = ["Search", "Steps", "SubsetEvaluator", "SwarmSelector", "optimiser", "transfer_function"]

# These bring in scikit-learn, which a plug-in or a listing should not have to wait for.
_LAZY = {"SubsetEvaluator": "algorithms.evaluation.evaluator", "SwarmSelector": "algorithms.selector"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'algorithms' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
