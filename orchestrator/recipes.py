"""From a spec's algorithms, transfer functions and parameter grids to labelled recipes."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from algorithms.catalogue import Catalogue, Method
from algorithms.definition import Optimiser
from algorithms.names import look_up
from algorithms.optimisers.all_features import all_features
from algorithms.protocol import Protocol
from orchestrator.plugins import Plugin, catalogue_with, definitions
from orchestrator.spec import AlgorithmSpec, Scoring, Spec
from orchestrator.task import Recipe

TUNED_SVM = "svm-tuned"


def make_recipes(spec: Spec) -> list[Recipe]:
    plugins = [Plugin.read(path) for path in spec.plugins]
    catalogue = catalogue_with(plugins)
    entries = _with_plugged_in(spec.algorithms, plugins)
    if not entries:
        raise ValueError(f"no algorithm was given; pass --algorithms with any of {', '.join(catalogue.optimisers)}")
    recipes = [recipe for entry in entries for recipe in _expand(entry, spec, catalogue, plugins)]
    if spec.transfers and not any(recipe.transfer for recipe in recipes):
        catalogue.method(entries[0].name, spec.transfers[0])  # raises, naming the algorithms that take one
    return _distinct(_with_grid_search(recipes))


def tunes_for(reference: Recipe, recipe: Recipe) -> bool:
    """Whether `reference` is the run on all features whose grid search `recipe` can reuse."""

    def grid(protocol: Protocol) -> tuple[Any, ...]:
        return protocol.tune, protocol.folds, protocol.scale, protocol.metric

    return reference.algorithm == all_features.name and grid(reference.protocol) == grid(recipe.protocol)


def _with_plugged_in(entries: list[AlgorithmSpec], plugins: Sequence[Plugin]) -> list[AlgorithmSpec]:
    """A plug-in joins the sweep without being named. Naming any of a file's optimisers picks among them."""
    named = {entry.name.strip().lower() for entry in entries}
    added = []
    for plugin in plugins:
        own = [each.name for each in definitions(plugin) if isinstance(each, Optimiser)]
        added += [] if named.intersection(own) else [AlgorithmSpec(name=name) for name in dict.fromkeys(own)]
    return entries + added


def _expand(entry: AlgorithmSpec, spec: Spec, catalogue: Catalogue, plugins: Sequence[Plugin]) -> Iterator[Recipe]:
    optimiser = look_up("algorithm", entry.name, catalogue.optimisers)
    own_scoring = entry.scoring.model_dump(exclude_unset=True) if entry.scoring else {}
    protocol = _protocol(spec.model_dump(include=set(Scoring.model_fields)) | own_scoring)
    shared = {"population": spec.population} if spec.population and "population" in optimiser.parameters else {}
    usual = optimiser.resolve(shared)
    transfers = _transfers(entry, spec, optimiser, catalogue, plugins)
    grid = list(_grid(entry.params, optimiser))
    for transfer, params in itertools.product(transfers, grid):
        method = catalogue.method(optimiser, transfer, shared | params)
        unusual = {name: value for name, value in method.params.items() if value != usual[name]}
        if entry.label is None:
            label = _label(method.name, unusual | own_scoring)
        else:
            stem = f"{entry.label}-{method.transfer.name}" if method.transfer and len(transfers) > 1 else entry.label
            label = _label(stem, unusual if len(grid) > 1 else {})
        yield _recipe(label, method, protocol, plugins)


def _protocol(settings: dict[str, Any]) -> Protocol:
    """Settings that the classifier ignores go back to their defaults, so that they do not split equal tasks."""
    protocol = Protocol(**settings)
    if protocol.classifier != "knn":
        protocol = replace(protocol, k=Protocol.k)
    if protocol.classifier != "svm" or protocol.tune:
        protocol = replace(protocol, C=Protocol.C, gamma=None, tune=protocol.classifier == "svm")
    return protocol


def _transfers(
    entry: AlgorithmSpec, spec: Spec, optimiser: Optimiser, catalogue: Catalogue, plugins: Sequence[Plugin]
) -> Sequence[str | None]:
    if optimiser.transfer is None:
        return entry.transfers or [None]
    names = [name.lower() for name in entry.transfers or spec.transfers or []]
    if "all" in names:
        return list(dict.fromkeys([*catalogue.transfers, *(name for name in names if name != "all")]))
    plugged_in = [each.name for plugin in plugins for each in definitions(plugin) if not isinstance(each, Optimiser)]
    return names or list(dict.fromkeys([optimiser.transfer, *plugged_in]))


def _grid(params: Mapping[str, Any], optimiser: Optimiser) -> Iterator[dict[str, Any]]:
    axes = {}
    for name, given in params.items():
        values = given if isinstance(given, list) else [given]
        if not values:
            raise ValueError(f"{optimiser.name} parameter {name!r} is an empty list; give it at least one value")
        parameter = optimiser.parameters.get(name)
        axes[name] = [parameter.parse(value) if parameter and isinstance(value, str) else value for value in values]
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _label(stem: str, settings: Mapping[str, Any]) -> str:
    return f"{stem}[{','.join(f'{name}={value}' for name, value in settings.items())}]" if settings else stem


def _recipe(label: str, method: Method, protocol: Protocol, plugins: Sequence[Plugin]) -> Recipe:
    used = tuple(p for p in plugins if method.optimiser in definitions(p) or method.transfer in definitions(p))
    try:
        params = json.dumps(method.params, sort_keys=True)
    except TypeError as error:
        raise ValueError(f"{label}: parameters must be numbers, text, truth values or lists of them: {error}") from None
    transfer = method.transfer.name if method.transfer else None
    return Recipe(label, method.optimiser.name, transfer, params, protocol, method.optimiser.revision, used)


def _with_grid_search(recipes: list[Recipe]) -> list[Recipe]:
    """Tuned methods share one grid search, which is stored as the tuned SVM on all features."""
    tuned = next((recipe for recipe in recipes if recipe.protocol.tune), None)
    if tuned is None or any(tunes_for(each, tuned) for each in recipes):
        return recipes
    return [_recipe(TUNED_SVM, Method(all_features, None, {}), tuned.protocol, ()), *recipes]


def _distinct(recipes: list[Recipe]) -> list[Recipe]:
    by_label: dict[str, Recipe] = {}
    for recipe in recipes:
        if by_label.setdefault(recipe.label, recipe) != recipe:
            raise ValueError(f"two different methods are labelled {recipe.label!r}; give one another `label`")
    return list(by_label.values())
