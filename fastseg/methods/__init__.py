"""The methods: a graph of regions and the prompts → a label for each region."""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Method

METHODS = {
    "fused": "fastseg.methods.fused:Fused",
    "atp": "fastseg.methods.atp:ATP",
    "lgc": "fastseg.methods.lgc:LGC",
    "semantic": "fastseg.methods.semantic:Semantic",
}
"""Each method's name, for `method=` and `--method`, and where its class is. None is imported until it is used."""

DEFAULT = "fused"

CORE = "fused", "atp", "lgc"
"""Those that need no extra. The semantic method has no kernels but the default's."""


def method_class(name: str) -> type["Method"]:
    return resolve_name(METHODS[name])


def check_method(method: object) -> "Method":
    """A method with settings as it is, or the one of that name with its defaults."""
    if isinstance(method, str) and method in METHODS:
        return _with_defaults(METHODS[method])
    from .base import Method

    if isinstance(method, Method):
        return method
    raise (ValueError if isinstance(method, str) else TypeError)(
        f"method must be {', '.join(map(repr, METHODS))} or an object such as fastseg.LGC(), but is {method!r}"
    )


@cache
def _with_defaults(place: str) -> "Method":
    return resolve_name(place)()
