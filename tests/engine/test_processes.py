"""Start-up, forks, and the random cases: all that needs a process of its own."""

import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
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


def test_a_small_job_takes_a_second_core_only_while_one_is_idle(monkeypatch):
    monkeypatch.setattr(threads, "thread_limit", lambda: 2)
    monkeypatch.setattr(threads, "_latest_calls", {})
    monkeypatch.setattr(threads, "monotonic", lambda: now)

    def bands():
        return len(threads.in_bands(range, count=99, pixels=threads.LEAST_SHARED))

    now = 0
    assert bands() == 2
    with ThreadPoolExecutor(1) as pool:
        assert [pool.submit(bands).result(), bands()] == [1, 1]
    now = 1
    assert bands() == 2


def test_bands_are_even_in_cost(monkeypatch):
    monkeypatch.setattr(threads, "thread_limit", lambda: 2)
    totals = np.cumsum([0, 0, 0, 0, 0, 3, 3, 6])
    assert threads.in_bands(range, count=8, pixels=10**9, totals=totals) == [range(7), range(7, 8)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_meets_no_waiting_thread_and_both_sides_start_their_own():
    script = """
import os, sys, threading
from fastseg.compiling.threads import in_bands

def on_two_threads():
    both = threading.Barrier(2)
    return in_bands(lambda start, stop: both.wait(60), count=2, pixels=10**9)

on_two_threads()
assert len(sys._current_frames()) == 2
child = os.fork()
assert len(sys._current_frames()) == 1
on_two_threads()
if child:
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert output(start("-c", script, NUMBA_NUM_THREADS="2")) == "0"
