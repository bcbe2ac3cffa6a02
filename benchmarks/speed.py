"""Speed-ups over the peers on photos and heart scans: the median of the cases' ratios."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import fastseg
from fastseg.arrays import Array
from fastseg.graph.tree_dp import tree_dp_potts

from . import kernels, peers, user
from .datasets import Case
from .measure import once, typical
from .report import Target, duration, targets
from .trials import ACDC, ATP, BOX, FUSED, GRAZ, LGC, METHODS, THIN, Task, Trials, fastseg_stages, marks


def speed_up(
    what: str, ours: Array | float, theirs: Array | float, required: float, goal: float | None = None
) -> Target:
    detail = f"{duration(np.median(ours))} against {duration(np.median(theirs))}"
    return Target(what, float(np.median(np.divide(theirs, ours))), required, goal, detail=detail)


def solver_time(set_up: Callable[[Case], peers.Stages], case: Case, repeats: int = 3) -> float:
    return float(np.median([once(set_up(case)[0]) for _ in range(repeats)]))


def edit_times(case: Case, count: int, scale: int = 1) -> tuple[Array, Array]:
    """Seconds for each of a simulated user's edits, and for the strokes among them."""
    canvas = fastseg.Canvas(case.image, case.scribbles)
    timed = [(name, once(edit)) for name, edit in user.edits(canvas, case, count, scale)]
    return np.array([time for _, time in timed]), np.array([time for name, time in timed if name == "stroke"])


def speed(trials: Trials) -> str:
    return targets([*_default_method(trials), *_published_methods(trials)])


def _each(trials: Trials, task: Task, *timers: Callable[[Case], float]) -> Array:
    # Case by case, so that a drift in the machine's speed reaches every timer alike.
    return np.transpose([[timer(case) for timer in timers] for case in trials.cases(task)])


def _scratch(method: str, case: Case) -> float:
    return typical(fastseg.segment, case.image, **marks(case), method=METHODS[method], spacing=case.spacing)


def _stroke(method: str, case: Case) -> float:
    return solver_time(partial(fastseg_stages, METHODS[method]), case)


def _canvas(case: Case) -> float:
    return float(np.median(edit_times(case, 20)[1]))


_watershed = partial(solver_time, peers.opencv_watershed)


def _atp_kernels(case: Case) -> dict[str, tuple[Any, ...]]:
    return kernels.record(partial(fastseg.segment, case.image, case.scribbles, method=METHODS[ATP]))


def _tree_dp(case: Case) -> float:
    return typical(tree_dp_potts, *_atp_kernels(case)["tree_dp_potts"][:3])


def _region_cut(case: Case) -> float:
    """`maxflow()` with ATP's own costs, on the whole graph that its tree spans."""
    recorded = _atp_kernels(case)
    (first, second), distance, *_ = recorded["list_spanning_edges"]
    costs = np.minimum(recorded["tree_dp_potts"][1], peers.HARD)
    edges = [(first, second, -np.log(-np.expm1(-np.maximum(distance, 1e-3))))]
    return solver_time(lambda _: peers.min_cut(costs, edges), case)


def _default_method(trials: Trials) -> Iterator[Target]:
    from_scratch, one_stroke = partial(_scratch, FUSED), partial(_stroke, FUSED)
    scratch, stroke, canvas, watershed = _each(trials, THIN, from_scratch, one_stroke, _canvas, _watershed)
    cut = trials.results(THIN, peers.GRAPH_CUT)
    yield speed_up("From scratch, against `cv2.watershed`", scratch, watershed, 2, 3)
    yield speed_up("From scratch, against the whole graph cut", scratch, cut.whole, 70, 100)
    yield speed_up("A stroke, against `cv2.watershed`", stroke, watershed, 5, 10)
    yield speed_up("A stroke, against `maxflow()` alone", stroke, cut.solve, 50, 100)
    yield speed_up("`Canvas.stroke`, against `cv2.watershed`", canvas, watershed, 8, 20)
    for what, task, timer, peer, required, goal in (
        ("A box from scratch, against `cv2.grabCut`", BOX, from_scratch, peers.GRABCUT_BOX, 50, 100),
        ("`graz`, a stroke, against α-expansion's solve", GRAZ, one_stroke, peers.EXPANSION, 100, 200),
        ("`acdc` from scratch, against the random walker", ACDC, from_scratch, peers.WALKER, 100, 300),
    ):
        yield speed_up(what, _each(trials, task, timer)[0], trials.results(task, peer).solve, required, goal)


def _published_methods(trials: Trials) -> Iterator[Target]:
    timers = partial(_scratch, ATP), partial(_stroke, ATP), partial(_scratch, LGC), _watershed
    atp, atp_stroke, lgc, watershed = _each(trials, THIN, *timers)
    cut, expansion = trials.results(THIN, peers.GRAPH_CUT), trials.results(GRAZ, peers.EXPANSION)
    tree, region_cut = _each(trials, THIN, _tree_dp, _region_cut)
    yield speed_up("ATP's tree DP, against `maxflow()` on the pixel grid", tree, cut.solve, 200)
    yield speed_up("ATP's tree DP, against `maxflow()` on the same region graph", tree, region_cut, 5)
    graz = _each(trials, GRAZ, _tree_dp)[0]
    yield speed_up("ATP's tree DP on `graz`, against α-expansion's solve", graz, expansion.solve, 1000)
    yield speed_up("ATP, a stroke with its GMM fits, against the whole graph cut", atp_stroke, cut.whole, 25)
    yield speed_up("ATP from scratch, against the whole graph cut", atp, cut.whole, 10)
    yield speed_up("LGC from scratch, against the whole graph cut", lgc, cut.whole, 50)
    yield speed_up("LGC from scratch, against `cv2.watershed`", lgc, watershed, 1)
