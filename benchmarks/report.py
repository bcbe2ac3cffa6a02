"""Markdown tables, and their places in the documentation."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from cpuinfo import get_cpu_info

ROOT = Path(__file__).parent.parent
PACKAGES = "fastseg numba numpy opencv-python-headless PyMaxflow gco-wrapper PyMatting scikit-image scikit-learn"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def duration(seconds: float) -> str:
    unit, name = (1, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{figure(seconds / unit)} {name}"


@dataclass(frozen=True)
class Target:
    """A measured figure and what is asked of it: at least `required`, or at most that."""

    what: str
    measured: float
    required: float
    goal: float | None = None
    unit: str = "×"
    at_most: bool = False
    detail: str = ""

    def row(self) -> list[str]:
        met = self.measured <= self.required if self.at_most else self.measured >= self.required
        return [
            self.what,
            self.detail,
            f"{figure(self.measured)}{self.unit}",
            f"{'≤' if self.at_most else '≥'} {self.required:,g}{self.unit}",
            f"{self.goal:,g}{self.unit}" if self.goal else "",
            "yes" if met else "**no**",
        ]


def targets(rows: Iterable[Target]) -> str:
    lines = [["", "from", "measured", "target", "goal", "met"], *(target.row() for target in rows)]
    filled = [column for column in zip(*lines, strict=True) if any(column[1:])]
    header, *body = zip(*filled, strict=True)
    return table(header, body)


def machine() -> str:
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    return (
        f"{get_cpu_info()['brand_raw']}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}. "
        f"Python {platform.python_version()}, {versions}."
    )


def publish(page: Path, name: str, text: str) -> None:
    """Put `text` between the page's `<!-- name -->` and `<!-- /name -->`."""
    old = page.read_text(encoding="utf-8")
    block = re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", old, re.DOTALL)
    if not block:
        raise ValueError(f"{page} has no <!-- {name} --> block")
    page.write_text(f"{old[: block.start(1)]}\n\n{text.strip()}\n\n{old[block.end(1) :]}", encoding="utf-8")
