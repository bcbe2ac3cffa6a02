"""Markdown tables, and their places in the documentation."""

import math
import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from cpuinfo import get_cpu_info

ROOT = Path(__file__).parent.parent
PACKAGES = "fastseg numba numpy opencv-python-headless PyMaxflow gco-wrapper PyMatting scikit-image scikit-learn"
VECTORS = {"avx512f": "AVX-512 (512-bit vectors)", "avx2": "AVX2 (256-bit vectors) and no AVX-512"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def duration(seconds: float) -> str:
    unit, name = (1, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{figure(seconds / unit)} {name}"


def check(what: str, measured: float, least: float = -math.inf, most: float = math.inf) -> None:
    """Tell whoever runs the benchmarks of a figure that misses its target. The pages give results alone."""
    if not least <= measured <= most:
        print(f"missed: {what}: {figure(measured)}, against {least if measured < least else most:g}", file=sys.stderr)


class Figure(NamedTuple):
    """A result, what it is made from, and the bounds that it should keep."""

    what: str
    measured: float
    detail: str = ""
    unit: str = "×"
    least: float = -math.inf
    most: float = math.inf


def ratio(what: str, first: float, second: float, **bounds: float) -> Figure:
    """Of two times."""
    return Figure(what, first / second, f"{duration(first)} over {duration(second)}", **bounds)


def figures(results: Iterable[Figure]) -> str:
    rows = []
    for what, measured, detail, unit, least, most in results:
        check(what, measured, least, most)
        rows.append([what, f"{figure(measured)}{unit}", detail])
    return table(["", "measured", "from"], rows)


def machine() -> str:
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    info = get_cpu_info()
    vectors = next((name for flag, name in VECTORS.items() if flag in info["flags"]), "128-bit vectors")
    return (
        f"{info['brand_raw']} with {vectors}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}. "
        f"Python {platform.python_version()}, {versions}."
    )


def publish(docs: Path, name: str, text: str) -> None:
    """Put `text` between `<!-- name -->` and `<!-- /name -->`, on whichever page has them."""
    for page in docs.glob("*.md"):
        old = page.read_text(encoding="utf-8")
        if block := re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", old, re.DOTALL):
            page.write_text(f"{old[: block.start(1)]}\n\n{text.strip()}\n\n{old[block.end(1) :]}", encoding="utf-8")
            return
    raise ValueError(f"no page in {docs} has a <!-- {name} --> block")
