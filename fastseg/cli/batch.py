"""`fastseg batch`."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..io.output import same_file
from ..io.scribbles.naming import Naming
from .executors import run_locally, run_on_cluster
from .job import Job, choose_method, segment_announcing
from .messages import list_labels, say, warn
from .pairing import pair_files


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
    jobs = [job for job in paired if not (options.resume and all(map(Path.is_file, job.outputs.values())))]
    if jobs and not options.scheduler:  # compile once, and not in every worker
        segment_announcing(
            np.zeros((16, 16, 3), np.uint8),
            np.diag(np.repeat(np.array([1, 2], np.uint8), 8)),
            method=method,
            prior=options.prior and np.tri(16, dtype=bool),
        )

    labels: set[int] = set()
    failed = 0
    results = (run_on_cluster if options.scheduler else run_locally)(jobs, options)
    pause = 0.1 if sys.stderr.isatty() else 10  # a log keeps every redraw
    for job, outcome in _Progress(results, total=len(jobs), unit="image", mininterval=pause):
        if isinstance(outcome, str):
            failed += 1
            with _Progress.external_write_mode(sys.stderr):
                warn(f"error: {job.image.name}: {outcome}")
        else:
            labels.update(outcome.labels)

    if labels:
        say(f"labels found: {list_labels(labels, options.colors)}")
    counts = f"{len(jobs) - failed} segmented, {len(paired) - len(jobs)} skipped, {failed + len(problems)} failed"
    say(f"{options.output}: {counts}")
    return 1 if failed or problems else 0


def _make_folders(jobs: list[Job], options: Namespace) -> None:
    folders = sorted({path.parent for job in jobs for path in job.outputs.values()})
    inputs = [options.images, options.scribbles, options.mask, options.regions, options.prior]
    for folder in folders:
        if any(isinstance(path, Path) and same_file(folder, path) for path in inputs):
            raise ValueError(f"cannot write to {folder}: it is one of the input folders; choose another")
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
