"""The processor that portable kernels are compiled for."""

import platform

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")

PORTABLE = {"NUMBA_CPU_NAME": "x86-64-v3" if IS_X86 else "generic", "NUMBA_CPU_FEATURES": ""}
"""As Numba's variables of the environment."""

NEEDED_FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe") if IS_X86 else ()
"""As LLVM names them."""
