"""Every use of Numba's private parts. Importing this fails on a Numba that it is not known to fit.

Each prevents a fault or saves seconds of compiling: see docs/architecture.md. Without them `jit.py` makes do with
Numba's public behaviour, which gives the same results.
"""

import gc
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler import Compiler, CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.extending import intrinsic
from numba.misc.appdirs import AppDirs
from numba.np.arrayobj import _empty_nd_impl  # type: ignore[attr-defined]

from .. import __version__
from .ahead import compile_ahead
from .fingerprint import fingerprint
from .forms import REST, Form, described, listed_forms, name_of
from .signals import interrupt_held
from .store import Store
from .targets import NEEDED_FEATURES, PORTABLE
from .threads import thread_limit

OLDEST, NEWEST = (0, 61), (0, 68)
if not OLDEST <= numba.version_info.short <= NEWEST:
    raise ImportError(f"the internals of Numba {numba.__version__} are untested")


def adopt(kernel: Any) -> None:
    """Give a kernel its disk cache, and let it survive Ctrl-C while it compiles."""
    kernel._cache = _Cache(kernel.py_func)
    kernel.compile = interrupt_held()(_without_collecting()(kernel.compile))


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Compiling makes millions of objects, and looking for garbage among them again and again takes a tenth of it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compile_jobs_ahead(*jobs: str) -> None:
    """Start the other cores on what the cache lacks for some of the jobs in `forms.txt`."""
    folder, processes = store().writable, thread_limit() - 1
    if folder is not None and processes > 0:
        lacking = [place for place, form in enumerate(listed_forms()) if form.job in jobs and not _is_cached(form)]
        compile_ahead(lacking, processes, folder)


def _is_cached(form: Form) -> bool:
    targets = _targets(cpu_target.target_context.codegen())
    return any(store().holds(_file_name(form.kernel, form.arguments, target)) for target in targets)


def _file_name(kernel: str, arguments: str, target: Any) -> str:
    """The same through edits, so that a new file replaces the old."""
    digest = hashlib.sha256(repr((kernel, arguments, __version__, sys.implementation.cache_tag, target)).encode())
    return f"{kernel.partition(':')[2]}.{digest.hexdigest()[:16]}.nbc"


@cache
def _targets(codegen: Any) -> list[Any]:
    """Those whose code runs here, the best first."""
    own, features = codegen.magic_tuple(), get_host_cpu_features().split(",")
    is_able = all(f"+{feature}" in features for feature in NEEDED_FEATURES)
    return [own, (own[0], *PORTABLE.values())] if is_able else [own]


class _Cache(NullCache):
    """One file for each signature, with no index.

    Numba's own cache ignores a folder that it cannot write to. It also numbers its files through a shared index, so
    two processes can take one number for different signatures, and a third then loads the wrong code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        asked = name_of(self._function), described(signature)
        for target in _targets(context.codegen()):
            for content in store().read(_file_name(*asked, target)):
                seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
                if seal == self._seal(code):
                    return CompileResult._rebuild(context, *pickle.loads(code))
        compile_jobs_ahead(*{form.job for form in listed_forms() if (form.kernel, form.arguments) == asked} - {REST})
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        code = dumps(compiled._reduce())
        name = _file_name(name_of(self._function), described(signature), compiled.codegen.magic_tuple())
        store().write(name, self._seal(code) + code)

    def _seal(self, code: bytes) -> bytes:
        """Tells a stale or damaged file."""
        return hashlib.sha256(fingerprint(self._function).encode() + code).digest()


_SEAL_BYTES = hashlib.sha256().digest_size


@cache
def store() -> Store:
    """In the places where Numba keeps its own cache."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    folders = [Path(chosen, "fastseg")] if chosen else []
    if not getattr(sys, "frozen", False):  # a frozen app's folder may be temporary
        folders.append(Path(__file__).with_name("__pycache__"))
    folders.append(Path(AppDirs(appname="numba", appauthor=False).user_cache_dir, "fastseg"))
    return Store(folders)


def _allocation(shape: Any, *rest: Any, zero: bool = False) -> tuple[Any, Any]:
    """The code of `np.empty`, `np.zeros` or `np.full`, in place. Numba compiles its own for each dtype and shape."""
    *value, dtype = rest
    is_tuple = isinstance(shape, types.BaseTuple)
    extent_types = shape if is_tuple else [shape]
    kind = types.Array(dtype.dtype, len(extent_types), "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = cgutils.unpack_tuple(builder, arguments[0]) if is_tuple else arguments[:1]
        extents = [context.cast(builder, n, of, types.intp) for n, of in zip(given, extent_types, strict=True)]
        array = _empty_nd_impl(context, builder, kind, extents)
        if zero:
            cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)
        if value:
            filler = context.cast(builder, arguments[1], value[0], kind.dtype)
            with cgutils.for_range(builder, array.nitems) as loop:
                context.pack_value(builder, kind.dtype, filler, builder.gep(array.data, [loop.index]))
        return array._getvalue()

    return kind(shape, *rest), emit


empty = intrinsic(lambda context, shape, dtype: _allocation(shape, dtype))
zeros = intrinsic(lambda context, shape, dtype: _allocation(shape, dtype, zero=True))
full = intrinsic(lambda context, shape, value, dtype: _allocation(shape, value, dtype))


class _Inlined(Compiler):
    """For functions that only ever run inside a kernel, which optimises them. Doing so twice wastes seconds."""

    def define_pipelines(self) -> Any:
        state: Any = self.state
        state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.library._optimize_final_module = lambda: None
        return super().define_pipelines()


# Leave out the wrappers that nothing calls, and the counting of references in hot loops.
KERNEL_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True}
BUILDER_OPTIONS: dict[str, Any] = {**KERNEL_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": _Inlined}
HELPER_OPTIONS: dict[str, Any] = {**BUILDER_OPTIONS, "_nrt": False}
