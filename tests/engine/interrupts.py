"""Real Ctrl-Cs, from another process at random moments: `python tests/engine/interrupts.py COUNT`."""

import copy
import signal
import subprocess
import sys
import time
from functools import partial
from operator import methodcaller

import numpy as np
import scenes

import fastseg

SENDER = """
import os, signal, sys, time
for delay in sys.stdin:
    time.sleep(float(delay))
    os.kill(os.getppid(), signal.SIGINT)
"""
PATIENCE = 20


def random_edit(rng, shape):
    points = rng.integers(shape, size=(2, 2))
    label = int(rng.integers(1, 4))
    edits = [
        methodcaller("stroke", points, int(rng.integers(4)), extend=bool(rng.integers(2))),
        methodcaller("box", label, (*points.min(axis=0), *points.max(axis=0) + 1)),
        methodcaller("box", label, None),
        methodcaller("lock" if rng.random() < 0.3 else "unlock", label),
        methodcaller("paint" if rng.random() < 0.5 else "preview", points, label),
        methodcaller("undo"),
        methodcaller("redo"),
    ]
    return edits[rng.choice(len(edits), p=[0.4, 0.05, 0.1, 0.02, 0.05, 0.28, 0.1])]


def observed(canvas):
    """All that can be seen of a canvas now, and after one step back or forward."""
    states = [canvas, copy.copy(canvas), copy.copy(canvas)]
    states[1].undo()
    states[2].redo()
    return [
        (c.scribbles.tobytes(), c.labels.tobytes(), c.painted.tobytes(), c.boxes, c.locked, c.can_undo, c.can_redo)
        for c in states
    ]


def check_before_or_after(canvas, before, edit):
    after = copy.copy(before)
    edit(after)
    assert observed(canvas) in (observed(before), observed(after))


def interrupt(sender, delay, work):
    deadline = time.monotonic() + PATIENCE
    try:
        print(delay, file=sender.stdin, flush=True)
        while time.monotonic() < deadline:
            work()
    except KeyboardInterrupt:
        return
    raise AssertionError("an interrupt was lost")


def interrupt_editing(sender, delay, canvas, rng):
    latest = [(copy.copy(canvas), lambda canvas: None)]

    def work():
        latest[0] = copy.copy(canvas), random_edit(rng, canvas.labels.shape)
        latest[0][1](canvas)

    interrupt(sender, delay, work)
    check_before_or_after(canvas, *latest[0])


def main(count):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    fastseg.warmup()
    rng = np.random.default_rng(0)
    photo = scenes.photo()
    threaded = [array.repeat(3, 0).repeat(3, 1) for array in photo]
    setups = [(*photo, "fused"), (*photo, "fused"), (*threaded, "fused"), (*photo, "lgc")]
    setups.append((photo[0][::2, ::2], photo[1][::2, ::2], "atp"))
    canvases = [
        fastseg.Canvas(image, scribbles, method=method, local=index % 2 == 0)
        for index, (image, scribbles, method) in enumerate(setups)
    ]
    with subprocess.Popen([sys.executable, "-c", SENDER], stdin=subprocess.PIPE, text=True) as sender:
        for turn in range(count):
            delay = rng.uniform(0, 0.012)
            (image, scribbles, method), canvas = setups[turn % len(setups)], canvases[turn % len(setups)]
            if turn % 2:
                interrupt(sender, delay, partial(fastseg.segment, image, scribbles, method=method))
                continue
            interrupt_editing(sender, delay, canvas, rng)
            if canvas.scribbles.any() and not canvas.locked:
                canvas.resolve()  # which repaints only what it knows to have changed
                fresh = fastseg.segment(image, canvas.scribbles, boxes=canvas.boxes, method=method)
                assert ((canvas.labels == fresh) | canvas.painted).all()
    print(f"{count} interrupts hold")


if __name__ == "__main__":
    main(int(sys.argv[1]))
