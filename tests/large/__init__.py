"""Inputs on which a method's set-up or single steps are long: a module of `CASES` per problem."""

import pkgutil
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple


class Case(NamedTuple):
    """The work up to step `steps` must be divided among at least `polls` polls.

    `polls` is about one for each 0.1 s of that work, so a solver that stopped polling in it would
    be past that step by then. Tests run that far, so it should be at most some seconds of work.
    """

    method: str
    label: str  # such as "50,000 cities"
    make: Callable[[], Any]  # the data for `solve`
    polls: int
    steps: int = 1
    values: Mapping[str, Any] = {}  # reading options and parameters
    has_answer: bool = True  # False if half the work is no answer, so that a time limit is an error


def every() -> list[tuple[str, Case]]:
    problems = [module.name for module in pkgutil.iter_modules(__path__)]
    return [(name, case) for name in problems for case in import_module(f"{__name__}.{name}").CASES]
