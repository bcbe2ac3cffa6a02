"""Running a task on each image of a folder, with a progress bar, and telling how it went."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from ..io.output import same_file
from .colour_table import TABLE, exact_colors, settle_table
from .executors import Failure, Result, Task, run_locally, run_on_cluster
from .job import Job, Outcome, SharedHue
from .messages import list_labels, say, warn
from .resuming import record

Results = dict[Path, Outcome | Failure]


class _Progress(tqdm):
    monitor_interval = 0  # its watchdog is a thread, and workers may be forked


def make_folders(jobs: list[Job], options: Namespace) -> None:
    folders = sorted({path.parent for job in jobs for path in job.outputs.values()})
    inputs = [options.images, options.scribbles, options.mask, options.regions, options.prior]
    for folder in folders:
        if any(isinstance(path, Path) and same_file(folder, path) for path in inputs):
            raise ValueError(f"cannot write to {folder}: it is one of the input folders; choose another")
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)


def label_all(jobs: list[Job], task: Task, options: Namespace, forks: bool = True) -> Results:
    results = {}
    for job, outcome in _run(jobs, task, options, forks):
        results[job.image] = outcome
        record(job, isinstance(outcome, Failure))
        if isinstance(outcome, Failure) and not needs_table(outcome):
            with _Progress.external_write_mode(sys.stderr):
                warn(f"error: {job.image.name}: {outcome.message}")
    return results


def needs_table(outcome: Outcome | Failure) -> bool:
    return isinstance(outcome, Failure) and outcome.kind is SharedHue


def make_table(jobs: list[Job], options: Namespace) -> None:
    """Number the exact colours of all the scribbles, for `options.table`."""
    found = _run(jobs, exact_colors, options)
    colors = {color for _, own in found if not isinstance(own, Failure) for color in own}
    options.table = settle_table(options.output / TABLE, colors)
    say(f"some exact colours share a hue, so {options.output / TABLE} gives each its label")


def summarise(results: Results, jobs: list[Job], problems: list[str], verb: str, options: Namespace) -> int:
    """Returns the exit status."""
    outcomes = [outcome for outcome in results.values() if not isinstance(outcome, Failure)]
    if labels := {label for outcome in outcomes for label in outcome.labels}:
        say(f"labels found: {list_labels(labels, options.colors)}")
    failed = len(results) - len(outcomes) + len(problems)
    say(f"{options.output}: {len(outcomes)} {verb}, {len(jobs) - len(results)} skipped, {failed} failed")
    return 1 if failed else 0


def _run(jobs: list[Job], task: Task, options: Namespace, forks: bool = True) -> Iterable[Result]:
    results = run_on_cluster(jobs, options, task) if options.scheduler else run_locally(jobs, options, task, forks)
    pause = 0.1 if sys.stderr.isatty() else 10  # a log keeps every redraw
    return _Progress(results, total=len(jobs), unit="image", mininterval=pause)
