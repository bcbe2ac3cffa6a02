"""The list of every kernel and the types that it is called with, so that other processes can compile them ahead.

`forms.txt` has them by job, in the order of their first use. It is only a hint: what it lacks is compiled when called.
To write it again, run `python -m tests.engine.list_forms`.
"""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from numba import types

FILE_NAME = "forms.txt"

REST = "rest"
"""The job of the forms that have little to do with one another."""


class Form(NamedTuple):
    job: str  # the first that needs it
    kernel: str  # module:name
    arguments: str  # JSON

    def resolved(self) -> tuple[Any, tuple[Any, ...]]:
        """The kernel itself, and its signature."""
        return resolve_name(self.kernel), tuple(map(_type_of, json.loads(self.arguments)))


@cache
def listed_forms() -> list[Form]:
    lines = files(__package__).joinpath(FILE_NAME).read_text("ascii").splitlines()
    return [Form(*line.split(" ", 2)) for line in lines]


def name_of(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__name__}"


def described(signature: Iterable[Any]) -> str:
    return json.dumps(list(map(_description, signature)))


def _description(kind: Any) -> Any:
    if hasattr(kind, "instance_class"):
        return {name_of(kind.instance_class): list(map(_description, kind))}
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout}{' const' * (not kind.mutable)}{' odd' * (not kind.aligned)}"
    if isinstance(kind, types.BaseTuple):
        return list(map(_description, cast(Any, kind)))
    return str(kind)


def _type_of(description: Any) -> Any:
    if isinstance(description, dict):
        [(name, fields)] = description.items()
        return types.BaseTuple.from_types(list(map(_type_of, fields)), resolve_name(name))
    if isinstance(description, list):
        return types.BaseTuple.from_types(list(map(_type_of, description)))
    name, *array = description.split()
    scalar = types.boolean if name == "bool" else getattr(types, name)
    return types.Array(scalar, int(array[0]), array[1], readonly="const" in array) if array else scalar
