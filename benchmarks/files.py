"""Scribbles as people save them, and batches. Usage: python -m benchmarks.files [DATA]"""

import contextlib
import io
import shutil
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageFilter

import fastseg
from fastseg.arrays import Array
from fastseg.cli import main as command

from .datasets import BACKGROUND, OBJECT, Case, builtin, large_photo, load
from .measure import once
from .report import check, duration, figure, table
from .scores import iou

PAINTS = {BACKGROUND: (63, 72, 204), OBJECT: (237, 28, 36)}
GREYS = {BACKGROUND: (128, 128, 128), OBJECT: (255, 255, 255)}
BATCH = 500


def paint(case: Case, ground: str, is_soft: bool, brushes: dict[int, tuple[int, int, int]]) -> Image.Image:
    size = case.scribbles.shape[::-1]
    picture = Image.fromarray(case.image) if ground == "photo" else Image.new("RGBA", size, ground)
    picture = picture.convert("RGBA")
    for label, color in brushes.items():
        cover = Image.fromarray((case.scribbles == label) * np.uint8(255))
        layer = Image.new("RGBA", size, color)
        layer.putalpha(cover.filter(ImageFilter.GaussianBlur(0.8)) if is_soft else cover)
        picture.alpha_composite(layer)
    return picture if ground == "#0000" else picture.convert("RGB")


def saved_forms(case: Case) -> Iterator[tuple[str, str, Image.Image]]:
    """Each way to save the case's scribbles: its name, its extension and the picture."""
    yield "8-bit labels", "png", Image.fromarray(case.scribbles)
    yield "16-bit labels", "png", Image.fromarray(case.scribbles * np.uint16(1000))
    indices = Image.fromarray(case.scribbles).convert("P")
    indices.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    yield "palette indices", "png", indices
    yield "soft greys", "png", paint(case, "black", True, GREYS).convert("L")
    yield "soft colours on transparent", "png", paint(case, "#0000", True, PAINTS)
    for ground in ("black", "white", "photo"):
        soft = paint(case, ground, True, PAINTS)
        yield f"soft colours on {ground}", "png", soft
        if ground == "black":
            yield "soft colours in a palette", "png", soft.quantize(64, Image.Quantize.FASTOCTREE)
        yield f"soft colours on {ground}, JPEG 75", "jpg", soft
        yield f"hard colours on {ground}, JPEG 75", "jpg", paint(case, ground, False, PAINTS)


def score(case: Case, segmenter: fastseg.Segmenter, scribbles: Array) -> float:
    on_object = scribbles[case.scribbles == OBJECT]
    label = np.bincount(on_object[on_object > 0], minlength=1).argmax()
    return iou(np.where(segmenter.segment(scribbles) == label, OBJECT, BACKGROUND), case.truth)


def accuracy(cases: list[Case], folder: Path) -> dict[str, list[str]]:
    results: dict[str, list[tuple[float, bool]]] = {}
    for case in cases:
        segmenter = fastseg.Segmenter(case.image)
        clean = score(case, segmenter, case.scribbles)
        for name, suffix, picture in saved_forms(case):
            picture.save(path := folder / f"marks.{suffix}", quality=75, compress_level=1)
            scribbles = fastseg.read_scribbles(path, case.image)
            change = score(case, segmenter, scribbles) - clean
            results.setdefault(name, []).append((change, len(np.unique(scribbles)) == 3))
    rows = {}
    for name, outcomes in results.items():
        changes, twos = zip(*outcomes, strict=True)
        check(f"Change of IoU from {name}", abs(mean(changes)), most=0.02 if "JPEG" in name else 0.01)
        check(f"Share of {name} with two labels", mean(twos), least=1)
        rows[name] = [f"{mean(changes):+.3f}", f"{sum(twos)} of {len(twos)}"]
    return rows


def reading(case: Case, folder: Path) -> dict[str, str]:
    """For each form, the time to read it over that to decode it."""
    cells = {}
    for name, suffix, picture in saved_forms(case):
        picture.save(path := folder / f"large.{suffix}", quality=75, compress_level=1)
        decoding = median(once(lambda path: np.asarray(Image.open(path)), path) for _ in range(3))
        ours = median(once(fastseg.read_scribbles, path, case.image) for _ in range(3))
        check(f"Reading {name}, over decoding that file", ours / decoding, most=3)
        cells[name] = f"{duration(ours)}, {figure(ours / decoding)}×"
    return cells


def plain_loop(folder: Path) -> None:
    for path in sorted((folder / "images").iterdir()):
        image = fastseg.read_image(path)
        scribbles = fastseg.read_scribbles(folder / "scribbles" / f"{path.stem}.png", image)
        fastseg.write_labels(folder / "loop" / f"{path.stem}.png", fastseg.segment(image, scribbles))


def run_batch(folder: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        if command(["batch", str(folder / "images"), str(folder / "scribbles"), "-o", str(folder / "batch")]):
            raise RuntimeError(errors.getvalue())


def batch(cases: list[Case], folder: Path) -> str:
    for name in ("images", "scribbles", "loop"):
        (folder / name).mkdir()
    for index, case in enumerate(islice(cycle(cases), BATCH)):
        Image.fromarray(case.image).save(folder / "images" / f"{index}.jpg", quality=90)
        Image.fromarray(case.scribbles).save(folder / "scribbles" / f"{index}.png")
    fastseg.segment(cases[0].image, cases[0].scribbles)
    times = []
    for _ in range(3):
        for name in ("loop", "batch"):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir()
        times.append((once(plain_loop, folder), once(run_batch, folder)))
    loop, ours = map(median, zip(*times, strict=True))
    check("`fastseg batch`, against a plain loop", loop / ours, least=1.7)
    return (
        f"`fastseg batch` takes {figure(BATCH / ours)} photos a second from JPEG to PNG, over {BATCH} photos. "
        f"A plain loop takes {figure(BATCH / loop)}."
    )


def main(data: Path | None) -> None:
    cases = load(data, "grabcut", "scribbles-detailed") if data else builtin()
    with TemporaryDirectory() as name:
        folder = Path(name)
        scores = accuracy(cases, folder) if data else {}
        rows = [[form, *scores.get(form, ("", "")), time] for form, time in reading(large_photo(data), folder).items()]
        header = ["strokes saved as", "change of IoU", "read as two labels", "24 MP: time, and over decoding"]
        print(table(header, rows), batch(cases, folder), sep="\n\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
