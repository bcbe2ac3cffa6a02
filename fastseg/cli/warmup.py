"""`fastseg warmup`."""

import os
import subprocess
import sys
from argparse import Namespace

import fastseg

from ..compiling.ahead import same_imports
from ..compiling.jit import cache_folder
from ..compiling.targets import IS_X86, PORTABLE
from .job import announcing
from .messages import say

_ANY = "any processor with AVX2" if IS_X86 else "any processor of this architecture"


def run(options: Namespace) -> int:
    # Numba settles on its processor as it is imported.
    if options.portable and not PORTABLE.items() <= os.environ.items():
        command = [sys.executable, "-P", "-m", "fastseg", "warmup", "--portable"]
        return subprocess.run(command, env=same_imports() | PORTABLE).returncode
    folder = cache_folder()
    if folder is None and options.portable:
        raise OSError("a portable cache needs Numba 0.68 or older, and a folder to write to: set NUMBA_CACHE_DIR")
    with announcing():
        fastseg.warmup()
    say(f"the kernels are compiled for {_ANY if options.portable else 'this processor'}")
    if folder is not None:
        say(f"they are in {folder}")
    return 0
