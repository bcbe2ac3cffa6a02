"""Start-up, forks, and the random cases: all that needs a process of its own."""

import multiprocessing
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from processes import output, start

import fastseg
from fastseg.compiling import threads


def test_random_cases_hold_the_promises_with_bounds_checks_and_compile_nothing_after_warmup(request):
    cache = str(request.config.cache.mkdir("bounds-checked-kernels"))
    fuzz = start(str(Path(__file__).with_name("fuzz.py")), "0", "1000", NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=cache)
    assert output(fuzz) == "1000 cases hold"


def test_import_compiles_nothing_and_the_default_needs_no_slow_import():
    script = """
import sys, fastseg
print("numba" in sys.modules)
from fastseg.startup import announce_compiling
from fastseg.render.band import refine
print(refine.signatures)
fastseg.segment([[0, 9]], [[1, 2]])
print(sorted({"sklearn", "skimage", "PIL"} & set(sys.modules)))
"""
    assert output(start("-c", script)).split() == ["False", "[]", "[]"]


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("how", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.parametrize("method", scenes.METHODS)
def test_child_processes_after_threads_were_used(how, method):
    image, scribbles = (np.repeat(np.repeat(array, 3, 0), 3, 1) for array in scenes.photo())
    segmenter = fastseg.Segmenter(image, method=method)
    expected = segmenter.segment(scribbles)
    with multiprocessing.get_context(how).Pool(1) as pool:
        assert_array_equal(pool.apply_async(segmenter.segment, [scribbles]).get(300), expected)
        assert_array_equal(pool.apply_async(fastseg.segment, [image, scribbles], {"method": method}).get(300), expected)


def test_an_error_in_a_band_is_raised_once_no_band_is_running(monkeypatch):
    monkeypatch.setattr(threads, "thread_limit", lambda: 2)
    begun, ended = threading.Event(), []

    def work(failing, start, stop):
        if start == 0:
            assert begun.wait(60)
        else:
            begun.set()
            time.sleep(0.05)
        ended.append(start)
        if start == failing:
            raise KeyboardInterrupt

    for failing in (0, 1):
        begun.clear()
        ended.clear()
        with pytest.raises(KeyboardInterrupt):
            threads.in_bands(work, failing, count=2, pixels=10**9)
        assert sorted(ended) == [0, 1]


def test_bands_keep_to_numbas_thread_setting():
    count = "from fastseg.compiling.threads import in_bands; print(len(in_bands(range, count=99, pixels=10**9)))"
    assert output(start("-c", count, NUMBA_NUM_THREADS="3")) == "3"
    assert output(start("-c", "import numba; numba.set_num_threads(2); " + count, NUMBA_NUM_THREADS="3")) == "2"
    assert threads.in_bands(range, count=99, pixels=1000) == [range(99)]
