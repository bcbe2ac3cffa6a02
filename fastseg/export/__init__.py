"""A folder of labels as a data set for a trainer."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..checks import check_background, check_names, check_weight
from ..editing.names import is_background_name
from ..editing.project import read_project
from ..io.labels import likely_background
from ..io.output import replacing, same_file
from ..io.raster import FilePath
from ..io.scribbles.naming import Naming, number_colors
from .formats import FORMATS, Entry, Instance
from .images import export_image, exported_name, is_plain
from .sources import Source, read_sources


class Exported(NamedTuple):
    images: int
    instances: dict[str, int]
    """How many each class has, in the order of the classes."""
    left_out: int | None
    """The label that was taken for the background, if that was a guess."""


class _Traced(NamedTuple):
    image: Path
    size: tuple[int, int]
    shapes: dict[int, Any]
    names: dict[int, str]
    background: int | None
    frame_holder: int


def export_dataset(
    labels: FilePath,
    images: FilePath,
    output: FilePath,
    format: str = "coco",
    *,
    names: Mapping[int, str] | None = None,
    default_name: str | None = None,
    edits: FilePath | None = None,
    background: int | None = None,
    tolerance: float = 0.0,
) -> Exported:
    """Write the folder `labels`, with its `images`, to the folder `output`: "coco", "coco-rle", "yolo" or "labelme".

    Files pair by name. Each label is one instance, and labels with the same name are of one class. A name comes
    from `names`, else from the classes of `fastseg edit` or the image's saved edits in the folder `edits` (by default
    `labels`), else it is `default_name` or the label's number. Saved edits also stand in for a missing file of labels.

    0 and `background` are left out. By default that is the background of the saved edits, or else an unnamed label
    that holds the frame of most images. Polygons may stray by `tolerance` pixels. Nothing is written unless all
    labels can be read.

    >>> import fastseg, pathlib, PIL.Image, tempfile
    >>> with tempfile.TemporaryDirectory() as name:
    ...     labels, images, output = (pathlib.Path(name, each) for each in ("labels", "images", "output"))
    ...     labels.mkdir()
    ...     images.mkdir()
    ...     PIL.Image.new("RGB", (4, 1)).save(images / "a.jpg")
    ...     fastseg.write_labels(labels / "a.png", [[0, 2, 2, 3]])
    ...     fastseg.export_dataset(labels, images, output, "yolo", names={2: "cat", 3: "cat"}).instances
    {'cat': 2}
    """
    if format not in FORMATS:
        raise ValueError(f"format is {format!r}, but must be one of {', '.join(FORMATS)}")
    kind, given, background = FORMATS[format], check_names(names or {}), check_background(background)
    check_weight("tolerance", tolerance)
    project = read_project(Path(edits or labels))
    given = project.names | given if project else given
    folder = Path(output)
    image_folder = folder / kind.image_folder
    if same_file(folder, images) or same_file(image_folder, labels):
        raise ValueError(f"cannot write to {folder}: that would mix with the input folders; choose another")

    def trace(naming: Naming) -> list[_Traced]:
        sources = read_sources(Path(labels), Path(images), Path(edits or labels), naming, project)
        return [_trace(source, kind.shapes(source.labels, tolerance), given, background) for source in sources]

    traced = trace(naming := Naming(None))
    if naming.has_met_shared_hue:  # each exact colour must have one number in all files
        traced = trace(Naming(None, number_colors(naming.seen)))
    guess = _guess_background(traced)
    entries = [_entry(each, guess, default_name) for each in traced]
    counts = Counter(instance.name for entry in entries for instance in entry.instances)
    classes = _in_order(set(counts), given)

    if same_file(image_folder, images) and not all(is_plain(each.image) for each in traced):
        raise ValueError(f"cannot write to {folder}: some images must be converted, and {images} is an input")
    image_folder.mkdir(parents=True, exist_ok=True)
    for each, entry in zip(traced, entries, strict=True):
        export_image(each.image, image_folder / entry.file_name)
    for name, text in kind.files(entries, classes):
        (folder / name).parent.mkdir(exist_ok=True)
        with replacing(folder / name) as draft:
            draft.write_text(text, encoding="ascii")
    return Exported(len(entries), {name: counts[name] for name in classes}, guess)


def _trace(source: Source, shapes: dict[int, Any], names: dict[int, str], background: int | None) -> _Traced:
    return _Traced(
        source.image,
        source.labels.shape,
        shapes,
        {**source.names, **names},
        source.background if background is None else background,
        likely_background(source.labels),
    )


def _guess_background(traced: list[_Traced]) -> int | None:
    undecided = [each for each in traced if each.background is None]
    votes = Counter(each.frame_holder for each in undecided if each.frame_holder not in each.names)
    return next((label for label, count in votes.items() if label and count > len(undecided) / 2), None)


def _entry(traced: _Traced, guess: int | None, default_name: str | None) -> Entry:
    background = guess if traced.background is None else traced.background
    named = [
        Instance(traced.names.get(label, default_name or str(label)).strip(), shape)
        for label, shape in sorted(traced.shapes.items())
        if label != background
    ]
    instances = [each for each in named if traced.background == 0 or not is_background_name(each.name)]
    return Entry(exported_name(traced.image), *traced.size, instances)


def _in_order(found: set[str], given: dict[int, str]) -> list[str]:
    """The given names first, used or not, so that exports with the same `names` number their classes alike."""
    first = [name.strip() for _, name in sorted(given.items()) if not is_background_name(name)]
    rest = sorted(found, key=lambda name: (len(name) if name.isdecimal() else float("inf"), name))
    return list(dict.fromkeys([*first, *rest]))
