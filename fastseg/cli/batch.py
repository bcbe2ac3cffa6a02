"""`fastseg batch`."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import fastseg

from ..io.output import same_file
from ..io.scribbles.naming import Naming
from .colour_table import TABLE, exact_colors, settle_table
from .executors import Failure, Result, Task, run_locally, run_on_cluster
from .job import Job, Outcome, SharedHue, announcing, choose_method, run_job
from .messages import list_labels, say, warn
from .pairing import pair_files
from .resuming import is_finished, record


class _Progress(tqdm):
    monitor_interval = 0  # its watchdog is a thread, and workers may be forked


def run(options: Namespace) -> int:
    if not (options.scribbles or options.prior):
        raise ValueError("give a folder of scribbles after that of the images, or --prior")
    method = choose_method(options)
    Naming(dict(options.colors or []))  # a mistake here would fail every image
    paired, problems = pair_files(options)
    _make_folders(paired, options)
    for problem in problems:
        warn(f"error: {problem}")

    # Few batches need a table of colours, so only those pay for reading their scribbles twice.
    table = options.output / TABLE
    if not options.resume:
        table.unlink(missing_ok=True)
    needs_table = table.is_file() and not options.colors
    results = {} if needs_table else _segment(paired, [], method, options)
    if needs_table or any(map(_needs_table, results.values())):
        found = _run(paired, exact_colors, options)
        colors = {color for _, own in found if not isinstance(own, Failure) for color in own}
        options.table = settle_table(table, colors)
        say(f"some exact colours share a hue, so {table} gives each its label")
        results |= _segment(paired, [table], method, options)

    outcomes = [outcome for outcome in results.values() if not isinstance(outcome, Failure)]
    if labels := {label for outcome in outcomes for label in outcome.labels}:
        say(f"labels found: {list_labels(labels, options.colors)}")
    failed = len(results) - len(outcomes) + len(problems)
    say(f"{options.output}: {len(outcomes)} segmented, {len(paired) - len(results)} skipped, {failed} failed")
    return 1 if failed else 0


def _segment(
    paired: list[Job], shared_inputs: list[Path], method: Any, options: Namespace
) -> dict[Path, Outcome | Failure]:
    jobs = [job for job in paired if not (options.resume and is_finished(job, shared_inputs))]
    if jobs and not options.scheduler:
        _compile(method, options)
    results = {}
    for job, outcome in _run(jobs, run_job, options):
        results[job.image] = outcome
        record(job, isinstance(outcome, Failure))
        if isinstance(outcome, Failure) and not _needs_table(outcome):
            with _Progress.external_write_mode(sys.stderr):
                warn(f"error: {job.image.name}: {outcome.message}")
    return results


def _needs_table(outcome: Outcome | Failure) -> bool:
    return isinstance(outcome, Failure) and outcome.kind is SharedHue


def _compile(method: Any, options: Namespace) -> None:
    """Once, and not in every worker."""
    image, marks = np.zeros((16, 16, 3), np.uint8), np.diag(np.repeat(np.array([1, 2], np.uint8), 8))
    with announcing():
        fastseg.segment(image, marks, method=method, prior=options.prior and np.tri(16, dtype=bool))
        if options.cutout:
            fastseg.cutout(image, marks == 2)


def _run(jobs: list[Job], task: Task, options: Namespace) -> Iterable[Result]:
    results = (run_on_cluster if options.scheduler else run_locally)(jobs, options, task)
    pause = 0.1 if sys.stderr.isatty() else 10  # a log keeps every redraw
    return _Progress(results, total=len(jobs), unit="image", mininterval=pause)


def _make_folders(jobs: list[Job], options: Namespace) -> None:
    folders = sorted({path.parent for job in jobs for path in job.outputs.values()})
    inputs = [options.images, options.scribbles, options.mask, options.regions, options.prior]
    for folder in folders:
        if any(isinstance(path, Path) and same_file(folder, path) for path in inputs):
            raise ValueError(f"cannot write to {folder}: it is one of the input folders; choose another")
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
