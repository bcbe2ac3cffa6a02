"""`fastseg warmup`."""

import os
import subprocess
import sys
from argparse import Namespace

import fastseg

from ..compiling.targets import IS_X86, PORTABLE
from .job import announcing
from .messages import say

_ANY = "any processor with AVX2" if IS_X86 else "any processor of this architecture"


def run(options: Namespace) -> int:
    # Numba settles on its processor as it is imported.
    if options.portable and not PORTABLE.items() <= os.environ.items():
        command = [sys.executable, "-P", "-m", "fastseg", "warmup", "--portable"]
        return subprocess.run(command, env=os.environ | PORTABLE).returncode
    from ..compiling.internals import store

    if (folder := store().writable) is None:
        raise OSError(f"cannot write to {store().readable[0]}: set NUMBA_CACHE_DIR to a folder that can be written")
    with announcing():
        fastseg.warmup()
    say(f"the kernels for {_ANY if options.portable else 'this processor'} are in {folder}")
    return 0
