"""`fastseg batch`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import fastseg

from ..io.scribbles.naming import Naming
from .colour_table import TABLE
from .folder import Results, label_all, make_folders, make_table, needs_table, summarise
from .job import Job, announcing, choose_method, run_job
from .messages import warn
from .pairing import pair_files
from .resuming import is_finished


def run(options: Namespace) -> int:
    if not (options.scribbles or options.prior):
        raise ValueError("give a folder of scribbles after that of the images, or --prior")
    method = choose_method(options)
    Naming(dict(options.colors or []))  # a mistake here would fail every image
    paired, problems = pair_files(options, needs_scribbles=not options.prior)  # most rough masks need no correction
    make_folders(paired, options)
    for problem in problems:
        warn(f"error: {problem}")

    # Few batches need a table of colours, so only those pay for reading their scribbles twice.
    table = options.output / TABLE
    if not options.resume:
        table.unlink(missing_ok=True)
    has_table = table.is_file() and not options.colors
    results = {} if has_table else _segment(paired, [], method, options)
    if has_table or any(map(needs_table, results.values())):
        make_table(paired, options)
        results |= _segment(paired, [table], method, options)
    return summarise(results, paired, problems, "segmented", options)


def _segment(paired: list[Job], shared_inputs: list[Path], method: Any, options: Namespace) -> Results:
    jobs = [job for job in paired if not (options.resume and is_finished(job, shared_inputs))]
    if jobs and not options.scheduler:
        _compile(method, options)
    return label_all(jobs, run_job, options, method.forks)


def _compile(method: Any, options: Namespace) -> None:
    """Once, and not in every worker. That also fetches a model, or fails before any image does."""
    image, marks = np.zeros((16, 16, 3), np.uint8), np.diag(np.repeat(np.array([1, 2], np.uint8), 8))
    with announcing():
        fastseg.segment(image, marks, method=method, prior=options.prior and np.tri(16, dtype=bool))
        if options.cutout:
            fastseg.cutout(image, marks == 2)
