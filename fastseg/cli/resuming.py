"""Which of a batch's jobs are finished."""

from contextlib import suppress
from pathlib import Path

from .job import Job

_FAILED = ".fastseg-failed"  # a folder with an empty file for each failure, since an older output may still be there


def is_finished(job: Job, shared_inputs: list[Path]) -> bool:
    """Whether its last run went well, and no input has changed since."""
    try:
        written = min(path.stat().st_mtime_ns for path in job.outputs.values())
        changed = max(map(last_change, [*job.inputs, *shared_inputs]))
    except OSError:
        return False
    return written >= changed and not _marker(job).exists()


def record(job: Job, has_failed: bool) -> None:
    marker = _marker(job)
    with suppress(OSError):  # a full disk may be why it failed, and must not stop the rest
        if not has_failed:
            marker.unlink()
            marker.parent.rmdir()
        elif job.outputs["labels"].exists():
            marker.parent.mkdir(exist_ok=True)
            marker.touch()


def _marker(job: Job) -> Path:
    labels = job.outputs["labels"]
    return labels.parent / _FAILED / labels.name


def last_change(path: Path) -> int:
    return max(each.stat().st_mtime_ns for each in (path, *(path.iterdir() if path.is_dir() else ())))
