"""Measure fastseg beside its peers, and write the tables and plots of the manual."""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

import fastseg

from .accuracy import comparison, steadiness, terms
from .classes import classes
from .editing import editing
from .exports import exports
from .fields import easy_scenes, fields
from .load import large, load
from .mattes import mattes
from .measure import python
from .report import ROOT, duration, machine, publish
from .semantic import semantic
from .sizes import sizes
from .speed import speed
from .trials import Trials


def script(name: str, trials: Trials) -> str:
    return python("-m", f"benchmarks.{name}", *([trials.data.resolve()] if trials.data else []), cwd=ROOT)


WITH_DATA: dict[str, Callable[[Trials], str]] = {
    "comparison": comparison,
    "fields": fields,
    "editing": editing,
    "semantic": semantic,
    "steadiness": steadiness,
    "terms": terms,
    "classes": classes,
    "mattes": mattes,
    "exports": exports,
}
WITHOUT_DATA: dict[str, Callable[[Trials], str]] = {
    "easy": easy_scenes,
    "speed": speed,
    "large": large,
    "load": load,
    "sizes": sizes,
    "files": partial(script, "files"),
    "widget": partial(script, "widget"),
}
SECTIONS = WITH_DATA | WITHOUT_DATA
NEEDS = {"widget": "playwright", "semantic": "transformers"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all that can run)")
    parser.add_argument("--data", type=Path, help="the folder of public sets; without it, built-in images are timed")
    parser.add_argument("--limit", type=int, metavar="N", help="use only the first N cases of each set")
    parser.add_argument("--patience", type=float, default=1.5, metavar="SECONDS", help="skip longer cases in 'sizes'")
    parser.add_argument("--docs", type=Path, default=ROOT / "docs", help="the folder of the pages to update")
    options = parser.parse_args()
    available = SECTIONS if options.data else WITHOUT_DATA
    for name in options.sections:
        if name not in available:
            parser.error(f"{name} needs --data" if name in SECTIONS else f"there is no section {name!r}")
    if options.data and not (options.data / "grabcut").is_dir():
        parser.error(f"{options.data} holds no folder 'grabcut'; docs/benchmarks.md gives the layout")

    fastseg.warmup()
    publish(options.docs, "machine", machine())
    trials = Trials(options.data, options.limit, options.patience, options.docs)
    runnable = [name for name in available if name not in NEEDS or find_spec(NEEDS[name])]
    note = "" if options.data else "\n\nMeasured on built-in and generated images."
    note += f"\n\nAt most {options.limit} cases of each set." if options.limit else ""
    for name in options.sections or runnable:
        start = perf_counter()
        text = SECTIONS[name](trials).strip() + note
        publish(options.docs, name, text)
        print(f"## {name} ({duration(perf_counter() - start)})\n\n{text}\n", flush=True)


if __name__ == "__main__":
    main()
