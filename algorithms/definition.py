"""The `@optimiser` decorator: a generator plus what its signature says about its parameters."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from algorithms.names import unknown
from algorithms.search import Search, Steps


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    kind: type
    choices: tuple[Any, ...] = ()

    def parse(self, text: str) -> Any:
        """The value that `text` from a command line stands for; text that is none is left for `check` to refuse."""
        if self.kind is bool:
            return {"true": True, "false": False}.get(text.lower(), text)
        try:
            return self.kind(text) if self.kind in (int, float) else text
        except ValueError:
            return text

    def check(self, value: Any) -> Any:
        """`value` in this parameter's own type, so that 2 and 2.0 name the same task."""
        if self.choices:
            for choice in self.choices:
                if str(value).lower() == str(choice).lower():
                    return choice
            raise ValueError(unknown(self.name, value, [str(choice) for choice in self.choices]))
        if self.kind is object or (value is None and self.default is None):
            return value
        accepted = {int: Integral, float: Real}.get(self.kind, self.kind)
        fits = isinstance(value, accepted) and isinstance(value, bool) == (self.kind is bool)
        if not fits or (self.kind is float and not math.isfinite(value)):
            wanted = {int: "a whole number", float: "a finite number", bool: "true or false", str: "text"}[self.kind]
            raise ValueError(f"{self.name} must be {wanted}, not {value!r}")
        return self.kind(value)


@dataclass(frozen=True)
class Optimiser:
    name: str
    steps: Callable[..., Steps]
    parameters: Mapping[str, Parameter]
    transfer: str | None
    revision: int
    keeps_front: bool

    def __call__(self, search: Search, **params: Any) -> Steps:
        return self.steps(search, **params)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.steps) or "").partition("\n")[0]

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value: checked where given, else the default."""
        for name in given:
            if name not in self.parameters:
                raise ValueError(unknown(f"{self.name} parameter", name, self.parameters))
        return {name: p.check(given.get(name, p.default)) for name, p in self.parameters.items()}


def optimiser(
    steps: Callable[..., Steps] | None = None,
    *,
    name: str | None = None,
    transfer: str | None = None,
    revision: int = 1,
    keeps_front: bool = False,
) -> Any:
    """Declare a generator `f(search, *, parameter=default, ...)` that yields masks and receives their fitness.

    `transfer` is its default transfer function, if it uses one. Raising `revision` marks stored results as
    outdated. With `keeps_front`, the error-against-size front of all that it evaluated is stored too.
    """

    def declare(steps: Callable[..., Steps]) -> Optimiser:
        if not inspect.isgeneratorfunction(steps):
            raise TypeError(f"{steps.__name__} must be a generator: write `fitness = yield masks`")
        label = (name or steps.__name__.replace("_", "-")).lower()
        return Optimiser(label, steps, _parameters(steps), transfer and transfer.lower(), revision, keeps_front)

    return declare if steps is None else declare(steps)


def _parameters(steps: Callable[..., Steps]) -> dict[str, Parameter]:
    found = {}
    for each in list(inspect.signature(steps, eval_str=True).parameters.values())[1:]:
        if each.default is each.empty:
            raise TypeError(f"{steps.__name__}: parameter {each.name!r} needs a default, as in `*, {each.name}=1`")
        choices = get_args(each.annotation) if get_origin(each.annotation) is Literal else ()
        hints = (each.annotation, *get_args(each.annotation), type(each.default))
        kind = next((hint for hint in hints if hint in (bool, int, float, str)), object)
        found[each.name] = Parameter(each.name, each.default, kind, choices)
    return found
