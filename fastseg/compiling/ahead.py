"""Compile on every core. Numba takes one kernel at a time, so other processes fill the cache from the far end."""

import atexit
import gc
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from .forms import listed_forms

_MOST_PROCESSES = 7  # of about 300 MB each
_FORMS_FOR_EACH = 5  # with fewer, a process takes as long to start as it saves

_offered: set[int] = set()  # places in the list


def compile_ahead(places: list[int], processes: int, folder: Path) -> None:
    """Have up to so many `processes` compile these listed forms into a `folder`. Nothing waits for them."""
    places = [place for place in reversed(places) if place not in _offered]
    _offered.update(places)
    count = min(processes, len(places) // _FORMS_FOR_EACH, _MOST_PROCESSES)
    # In a frozen app or an embedding program, the executable would start that again.
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return
    for rank in range(count):
        with suppress(OSError):
            _start(places[rank::count], folder)


def same_imports() -> dict[str, str]:
    """The environment in which `python -P` finds the modules that this process does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def _start(places: list[int], folder: Path) -> None:
    process = subprocess.Popen(
        [sys.executable, "-B", "-P", "-m", __name__, str(folder), *map(str, places)],
        env=same_imports() | {"NUMBA_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    atexit.register(_stop, process, os.getpid())


def _stop(process: subprocess.Popen[bytes], parent: int) -> None:
    if os.getpid() == parent:
        process.kill()
        process.wait()


def _compile(folder: str, *places: str) -> None:
    from .internals import store

    store().use_only(Path(folder))
    gc.disable()
    for place in places:
        kernel, signature = listed_forms()[int(place)].resolved()
        kernel.compile(signature)
        gc.collect(1)


if __name__ == "__main__":
    _compile(*sys.argv[1:])
