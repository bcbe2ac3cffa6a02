"""The three kinds of compiled function, and Numba's options for them."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np

from .fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. Numba widens arithmetic to 64 bits, and an index that may be negative costs a test that stops vectorising.
# They are Any because Numba, unlike mypy, lets all integer types mix.
f32: Any = np.float32
i64: Any = np.int64
u32: Any = np.uint32
u64: Any = np.uint64

# Every flag but the two that assume away inf and NaN, and those that trade exactness for estimates.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "nsz", "reassoc"}}


def _load_internals() -> Any:
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        with suppress(ImportError, AttributeError):
            from . import internals

            return internals
    return None


_INTERNALS = _load_internals()

# For kernels to allocate with.
empty: Any = (_INTERNALS or np).empty
zeros: Any = (_INTERNALS or np).zeros
full: Any = (_INTERNALS or np).full


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    It must return no array and no named tuple: Numba runs Python code to hand those over, and crashes if Ctrl-C
    arrives there. So the caller passes in the arrays to fill. What it calls must be defined above it.
    """
    if _INTERNALS is None:
        return _public_kernel(function)
    compiled = _compile(function, **_INTERNALS.KERNEL_OPTIONS)
    _INTERNALS.adopt(compiled)
    return compiled


def cache_folder() -> Path | None:
    """Where compiled kernels are written, if that is anywhere and is not left to Numba."""
    return _INTERNALS and _INTERNALS.store().writable


@cache
def compile_jobs_ahead(*jobs: str) -> None:
    """Start the other cores on some jobs of `forms.txt`, once."""
    if _INTERNALS is not None:
        _INTERNALS.compile_jobs_ahead(*jobs)


def builder(function: Function) -> Function:
    """Compile a function that only kernels call. It may allocate, and return arrays."""
    return _compile(function, **(_INTERNALS.BUILDER_OPTIONS if _INTERNALS else {}))


def helper(function: Function) -> Function:
    """A `builder` that neither allocates nor returns an array, and so counts no references to its slices."""
    return _compile(function, forceinline=True, **(_INTERNALS.HELPER_OPTIONS if _INTERNALS else {}))


def _compile(function: Any, **options: Any) -> Any:
    return numba.njit(function, **_OPTIONS, **options)


def _public_kernel(function: Any) -> Any:
    # Numba names the cached files after the function, so with this in its name no stale one is found.
    function.__qualname__ += f"_{fingerprint(function)[:16]}"
    try:
        return _compile(function, cache=True)
    except RuntimeError:  # no folder is writable
        return _compile(function)
