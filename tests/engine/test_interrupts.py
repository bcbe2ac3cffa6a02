"""Ctrl-C raises KeyboardInterrupt, and leaves a canvas wholly before or wholly after its edit."""

import copy
import itertools
import os
import sys
from operator import methodcaller
from pathlib import Path

import interrupts
import numba
import pytest
import scenes
from processes import output, start

import fastseg
from fastseg.regions.runs import write_runs

EDITS = {
    "stroke": methodcaller("stroke", [(20, 10), (30, 50)], 4),
    "extend": methodcaller("stroke", [(25, 48)], 3, extend=True),
    "box": methodcaller("box", 2, (10, 5, 30, 30)),
    "paint": methodcaller("paint", [(20, 10), (30, 50)], 4),
    "undo": methodcaller("undo"),
}


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_a_thousand_real_interrupts():
    assert output(start(Path(interrupts.__file__), 1000)) == "1000 interrupts hold"


def test_numba_runs_no_python_around_a_kernel():
    """There a signal's handler would run, and Numba does not survive its exception."""
    fastseg.warmup()
    called = set()
    sys.setprofile(lambda frame, event, _: called.add(frame.f_code))
    try:
        fastseg.warmup()
    finally:
        sys.setprofile(None)
    assert any(code.co_name == "kruskal" for code in called)
    called.discard(numba.threading_layer.__code__)  # which fastseg asks itself, between kernels
    assert not {code.co_name for code in called if code.co_filename.startswith(numba.__path__[0])}


def interrupt_at(event, edit, canvas):
    """Make an edit, with a KeyboardInterrupt at that line or return of fastseg. Returns whether it came."""
    events = itertools.count()

    def tracer(frame, *_):
        if not frame.f_code.co_filename.startswith(fastseg.__path__[0]):
            return None
        if next(events) == event:
            raise KeyboardInterrupt
        return tracer

    earlier = sys.gettrace()
    sys.settrace(tracer)
    try:
        edit(canvas)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(earlier)
    return False


@pytest.fixture
def canvas():
    image, scribbles, _ = scenes.two_discs()
    canvas = fastseg.Canvas(image[::3, ::3], scribbles[::3, ::3])
    canvas.stroke([(25, 15)], 3, radius=2)
    return canvas


@pytest.mark.parametrize("edit", EDITS)
def test_an_interrupt_at_any_line_of_an_edit(canvas, edit):
    after = copy.copy(canvas)
    EDITS[edit](after)
    outcomes, seen = [interrupts.observed(canvas), interrupts.observed(after)], set()
    for event in itertools.count():
        twin = copy.copy(canvas)
        held = twin.scribbles, twin.labels
        if not interrupt_at(event, EDITS[edit], twin):
            break
        shown = tuple(view.tobytes() for view in held)  # before any further call could mend them
        outcome = outcomes.index(interrupts.observed(twin))
        assert shown == outcomes[outcome][0][:2]
        seen.add(outcome)
    assert seen == {0, 1} and event > 100


def test_a_second_interrupt_while_the_first_is_undone(canvas, monkeypatch):
    def interrupt(flat, runs):
        write_runs(flat, runs[: len(runs) // 2])
        raise KeyboardInterrupt

    before = interrupts.observed(canvas)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("fastseg.editing.sheet.write_runs", interrupt)
        EDITS["extend"](canvas)
    assert interrupts.observed(canvas) == before


IN_A_CALLBACK = """
import ctypes, signal, numpy as np
from numba.core import event
from fastseg.graph.union_find import pieces

signal.signal(signal.SIGINT, signal.default_int_handler)

class Interrupter(event.Listener):
    def on_start(self, _):
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()  # as when LLVM calls back
        self.on_start = self.on_end

    def on_end(self, _):
        pass

graph = np.zeros((2, 1), np.uint32), np.zeros(3, np.int32)
try:
    with event.install_listener("numba:compile", Interrupter()):
        pieces(*graph)
except KeyboardInterrupt:
    print("interrupted")
print(pieces(*graph)[1], signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


def test_an_interrupt_while_compiling_is_not_lost(tmp_path):
    assert output(start("-c", IN_A_CALLBACK, NUMBA_CACHE_DIR=tmp_path)).split() == ["interrupted", "3", "True"]
