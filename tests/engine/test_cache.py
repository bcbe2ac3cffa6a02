"""The disk cache, in every kind of install, with and without Numba's internals."""

import compileall
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from processes import output, start

import fastseg
from fastseg.compiling import targets
from fastseg.compiling.forms import listed_forms

# The kernel is in one file, and what it calls and a constant of that are in another.
KERNEL = """
from .compiling.jit import kernel
from .callee import Pair, scaled

@kernel
def probe(values, pair: Pair):
    return int(scaled(values[0])) + pair.first
"""
CALLEE = """
from typing import NamedTuple
from .compiling.jit import helper

FACTOR = 2

class Pair(NamedTuple):
    first: int
    second: int

@helper
def scaled(value):
    return FACTOR * value + 0
"""
RESULT_AND_HITS = """
import sys, numpy as np
from fastseg.caller import Pair, probe
values = np.array([5], sys.argv[1] if sys.argv[1:] else "i8")
print(probe(values, Pair(first=100, second=200)), sum(probe.stats.cache_hits.values()))
"""
FROZEN = "import sys; sys.frozen = True\n"
NO_INTERNALS = "import sys; sys.modules['fastseg.compiling.internals'] = None\n"

either_cache = pytest.mark.parametrize("prelude", ["", NO_INTERNALS], ids=["own", "Numba's"])


class Install:
    def __init__(self, home):
        self.home, self.package = home, home / "fastseg"
        self.lay_out()

    def lay_out(self, callee=CALLEE):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(fastseg.__file__).parent, self.package, ignore=skipped, dirs_exist_ok=True)
        (self.package / "caller.py").write_text(KERNEL)
        (self.package / "callee.py").write_text(callee)

    def freeze(self):
        compileall.compile_dir(self.package, legacy=True, quiet=1, force=True)
        for source in self.package.rglob("*.py"):
            source.unlink()

    def start(self, prelude="", *arguments, **options):
        options = {"HOME": self.home, "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None, **options}
        return start("-B", "-c", prelude + RESULT_AND_HITS, *arguments, cwd=self.home, **options)

    def run(self, *arguments, **options):
        return output(self.start(*arguments, **options))

    def run_read_only(self, *arguments, **options):
        is_root = os.geteuid() == 0
        obey_permissions = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if is_root else []
        subprocess.run(["chmod", "-R", "a-w", self.home], check=True)
        try:
            return self.run(*arguments, prefix=obey_permissions, **options)
        finally:
            subprocess.run(["chmod", "-R", "u+w", self.home], check=True)


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


@either_cache
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("+ 0", "+ 1", "111 0"),
        ("FACTOR = 2", "FACTOR = 3", "115 0"),
        ("first: int\n    second: int", "second: int\n    first: int", "110 0"),
    ],
    ids=["callee", "constant", "fields"],
)
def test_a_kernel_is_compiled_again_if_anything_in_it_changes(install, prelude, old, new, expected):
    assert install.run(prelude) == "110 0"
    install.lay_out(CALLEE.replace(old, new))
    assert install.run(prelude) == expected


def test_an_edit_that_changes_no_kernel_keeps_the_cache(install):
    install.run()
    install.lay_out("UNRELATED = 1\n" + CALLEE)
    assert install.run() == "110 1"


@either_cache
def test_a_frozen_app_runs_its_own_kernels(install, prelude):
    install.freeze()
    assert [install.run(FROZEN + prelude) for _ in range(2)] == ["110 0", "110 1"]
    install.lay_out(CALLEE.replace("+ 0", "+ 1"))
    install.freeze()
    assert install.run(FROZEN + prelude) == "111 0"


@pytest.mark.skipif(os.name != "posix", reason="needs chmod")
@pytest.mark.parametrize("folder", [None, "chosen"])
def test_a_read_only_install_loads_its_cache(install, folder):
    assert install.run(NUMBA_CACHE_DIR=folder) == "110 0"
    assert install.run_read_only(NUMBA_CACHE_DIR=folder) == "110 1"


@pytest.mark.skipif(os.name != "posix", reason="needs chmod")
@either_cache
def test_an_install_with_nowhere_to_write_compiles_each_time(install, prelude):
    assert [install.run_read_only(prelude) for _ in range(2)] == ["110 0", "110 0"]


def test_an_empty_chosen_folder_is_an_empty_cache(install):
    assert [install.run(NUMBA_CACHE_DIR=folder) for folder in (None, "chosen")] == ["110 0", "110 0"]


def test_a_damaged_file_is_replaced(install):
    install.run()
    (cached,) = install.package.rglob("*.nbc")
    cached.write_bytes(cached.read_bytes()[:-99])
    assert [install.run() for _ in range(2)] == ["110 0", "110 1"]


def test_signatures_cached_at_the_same_moment_do_not_swap(install):
    for hits in (0, 1):
        processes = [install.start("", dtype) for dtype in ("u1", "f4", "f8")]
        assert [output(process) for process in processes] == [f"110 {hits}"] * 3


def test_the_list_of_forms_is_current_and_names_real_kernels():
    printed = output(start(Path(__file__).with_name("list_forms.py"), "-")).splitlines()
    assert sorted(printed) == sorted(" ".join(form) for form in listed_forms()), "run python -m tests.engine.list_forms"
    fastseg.warmup()
    for form in listed_forms():
        kernel, signature = form.resolved()
        assert signature in kernel.signatures


def test_other_cores_compile_ahead_and_end_with_the_process(tmp_path):
    script = """
import pathlib, sys, time, fastseg
from fastseg.regions.ranges import channel_ranges
from fastseg.arrays import read_only
import numpy as np
channel_ranges(read_only(np.zeros((1, 2, 2, 3), "u1")))
deadline = time.monotonic() + float(sys.argv[2])
while len(found := list(pathlib.Path(sys.argv[1]).rglob("*.nbc"))) < 3 and time.monotonic() < deadline:
    time.sleep(0.1)
print(len(found))
"""
    for threads, patience, is_helped in ((1, 8, False), (2, 600, True)):
        cache = tmp_path / str(threads)
        count = int(output(start("-c", script, cache, patience, NUMBA_CACHE_DIR=cache, NUMBA_NUM_THREADS=threads)))
        assert (count > 1) == is_helped
    left = sorted(cache.rglob("*.nbc"))
    time.sleep(2)
    assert sorted(cache.rglob("*.nbc")) == left


@pytest.mark.skipif(os.name != "posix" or not targets.IS_X86, reason="needs chmod and x86")
def test_the_manuals_dockerfile_compiles_nothing_on_another_processor(install):
    page = (Path(__file__).parents[2] / "docs/latency.md").read_text(encoding="utf-8")
    [command] = re.findall(r"^RUN fastseg (.*)$", page, re.MULTILINE)
    variables = {"HOME": install.home, "XDG_CACHE_HOME": None, "NUMBA_CACHE_DIR": None}
    assert "AVX2" in output(start("-B", "-m", "fastseg", *command.split(), cwd=install.home, **variables))
    everything = """
import fastseg, fastseg.startup, sys
with fastseg.startup.announce_compiling(lambda: print("compiling")):
    fastseg.warmup()
    print(fastseg.segment([[0, 0, 9, 9]], [[1, 0, 0, 2]]).tolist())
sys.exit()
"""
    for processor in ({}, {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}):
        assert install.run_read_only(everything, **processor) == "[[1, 1, 2, 2]]"
