"""The command's arguments and help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .. import __version__
from ..methods import DEFAULT, METHODS
from . import values
from .messages import one_line

_EXAMPLES = {
    "demo": ["demo -o fastseg-demo"],
    "edit": [
        "edit photo.jpg",
        "edit photos --names 1=cat,2=dog",
        "edit photos --prior rough -o work",
        "edit scan.nii.gz",
    ],
    "segment": [
        "segment photo.jpg strokes.png -o labels.png --overlay overlay.jpg",
        "segment photo.jpg strokes.png --background blue --cutout object.png",
        "segment photo.jpg --box 20,40,300,420 -o labels.png",
        "segment photo.jpg --prior rough.png -o labels.png",
        "segment scan.nii.gz marks.nii.gz -o labels.nii.gz",
    ],
    "batch": [
        "batch photos strokes -o labels --background 1 --cutout",
        "batch photos --prior rough -o labels",
        "batch photos strokes -o labels --resume --scheduler tcp://127.0.0.1:8786",
    ],
    "classify": [
        "classify slides strokes -o labels",
        "classify slides strokes -o labels --overlay --save nuclei.npz",
        "classify more-slides --classifier nuclei.npz -o more-labels",
    ],
    "export": [
        "export labels --images photos --format coco -o dataset",
        "export labels --images photos --format yolo -o dataset --names 2=cat,3=cat,4=dog --background 1",
    ],
    "warmup": ["warmup", "warmup --portable"],
}
_EXTRAS = {
    "overlay": "the image with the labels drawn over it",
    "cutout": "the objects on a transparent ground",
    "coco": "COCO JSON with run-length masks",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, one_line(f"fastseg: error: {message} (see {self.prog} --help)") + "\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="fastseg",
        description="Segment images and volumes from scribbles.",
        epilog=_examples([examples[0] for examples in _EXAMPLES.values()]),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"fastseg {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in (
        ("demo", "segment a sample photo", _add_demo),
        ("edit", "draw on an image or a folder of them, in the browser", _add_edit),
        ("segment", "segment one image or volume", _add_segment),
        ("batch", "segment a folder, pairing images and scribbles by name", _add_batch),
        ("classify", "learn classes from the images that have scribbles, and label a whole folder", _add_classify),
        ("export", "write a folder of labels as a data set", _add_export),
        ("warmup", "compile every kernel now, so that no later call waits", _add_warmup),
    ):
        add_arguments(
            commands.add_parser(
                name,
                help=summary,
                description=f"{summary.capitalize()}.",
                epilog=_examples(_EXAMPLES[name]),
                formatter_class=RawDescriptionHelpFormatter,
            )
        )
    return parser


def _examples(lines: list[str]) -> str:
    return "examples:" + "".join(f"\n  fastseg {line}" for line in lines)


def _add_demo(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default="fastseg-demo", metavar="DIR", help="%(default)s")


def _add_edit(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("images", type=Path, nargs="?", metavar="IMAGE_OR_FOLDER", help="default: a sample photo")
    add("-o", "--output", type=Path, metavar="DIR", help="where the work is saved (default: IMAGE_OR_FOLDER-fastseg)")
    _add_names(parser)
    add(
        "--prior", type=Path, metavar="PATH", help="a rough mask to start from, or a folder of them named as the images"
    )
    add("--prior-label", type=values.label, metavar="LABEL", help="the label of all that they show (a mask's is 1)")
    add("--background", type=values.count, metavar="LABEL", help="the background's label, if the rough masks have one")
    add(
        "--method", choices=METHODS, type=str.lower, help=f"default: {DEFAULT}, or the one that an image was begun with"
    )
    _add_backbone(add)
    add("--port", type=values.port, default=0, metavar="N", help="default: any that is free")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")


def _add_segment(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", type=Path, help="a photo, TIFF, NIfTI, NRRD, MHA, .npy, or DICOM file or folder")
    add("scribbles", type=Path, nargs="?", help="a label image or brush strokes; optional with --box or --prior")
    add("-o", "--output", type=Path, metavar="FILE", help="write labels: .png, .tif, .nii[.gz], .nrrd, .mha, .npy")
    for name, content in _EXTRAS.items():
        add(f"--{name}", type=Path, metavar="FILE", help=f"write {content}")
    _add_segmentation(parser, "FILE")


def _add_batch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("images", type=Path, help="a folder of images")
    add("scribbles", type=Path, nargs="?", help="a folder of scribbles, named as the images; optional with --prior")
    _add_folder_run(parser)
    _add_segmentation(parser, "PATH")


def _add_classify(parser: ArgumentParser) -> None:
    parser.set_defaults(regions=None, prior=None)
    add = parser.add_argument
    add("images", type=Path, help="a folder of images")
    add("scribbles", type=Path, nargs="?", help="a folder of scribbles for some of them, named as the images")
    add("--save", type=Path, metavar="FILE", help="also write the classifier, as .npz")
    add("--classifier", type=Path, metavar="FILE", help="use a saved one, in place of scribbles")
    _add_folder_run(parser)
    _add_reading(parser, "PATH")


def _add_folder_run(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the labels")
    add("--format", choices=("png", "tif", "nii", "nii.gz", "nrrd", "mha", "npy"), help="default: png, or a scan's own")
    for name, content in _EXTRAS.items():
        add(f"--{name}", action="store_true", help=f"also write {content}, in DIR/{name}")
    add("--resume", action="store_true", help="skip the images whose outputs are newer than their inputs")
    add("--workers", type=values.count, metavar="N", help="images at a time (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="use this Dask cluster, whose workers must see the same files")
    add("--wait", type=values.count, default=30, metavar="SECONDS", help="for a cluster's first worker (%(default)s)")


def _add_export(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, help="a folder of label images or saved edits, named as the images")
    add("--images", type=Path, required=True, metavar="DIR", help="the folder of images")
    add("--format", choices=("coco", "yolo", "labelme"), type=str.lower, default="coco", help="default: %(default)s")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the data set")
    add("--rle", action="store_true", help="coco: run-length masks in place of polygons")
    _add_names(parser)
    add("--default-name", metavar="NAME", help="the class of the other labels (default: each its number)")
    add("--edits", type=Path, metavar="DIR", help="saved edits, with names for the labels (default: beside those)")
    add("--background", type=values.label, metavar="LABEL", help="the label to leave out; 0 keeps all")
    add("--tolerance", type=float, default=0.0, metavar="PIXELS", help="how far polygons may stray, for fewer points")


def _add_warmup(parser: ArgumentParser) -> None:
    parser.add_argument("--portable", action="store_true", help="for any processor with AVX2, as in a container image")


def _add_names(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--names",
        type=values.names,
        action="extend",
        default=[],
        metavar="LABEL=NAME,...",
        help="labels with the same name are instances of one class",
    )


def _add_reading(parser: ArgumentParser, path: str) -> None:
    parser.set_defaults(table=None)  # of exact colours, which a batch may come to need
    add = parser.add_argument_group("images and scribbles").add_argument
    add(
        "--background",
        type=values.label,
        metavar="LABEL",
        help="the background's label or brush, which the cut-out and COCO omit; 0 if all marks are objects",
    )
    add(
        "--colors",
        type=values.colors,
        action="extend",
        metavar="COLOR=LABEL,...",
        help="the label of each brush, in place of the fixed palette: red=1,#00a2e8=2",
    )
    add("--mask", type=Path, metavar=path, help="pixels that are 0 in this image take no part")
    add("--spacing", type=values.spacing, metavar="Z,Y,X", help="voxel size (default: the file's)")
    add(
        "--channel-axis",
        type=values.channel_axis,
        default="auto",
        metavar="AXIS|none",
        help="where a bare array has its channels (default: as the file says, or last)",
    )


def _add_segmentation(parser: ArgumentParser, path: str) -> None:
    _add_reading(parser, path)
    add = parser.add_argument_group("segmentation").add_argument
    add("--method", choices=METHODS, type=str.lower, default=DEFAULT, help="default: %(default)s")
    add(
        "--box",
        type=values.box,
        action="append",
        default=[],
        metavar="[LABEL:]T,L,B,R",
        help="keep a label inside top, left, bottom and right (six numbers in a volume); repeatable",
    )
    add("--prior", type=Path, metavar=path, help="a rough mask, label image or probability map, of any size")
    add("--prior-label", type=values.label, metavar="LABEL", help="the label of all that it shows (a mask's is 2)")
    add("--regions", type=values.regions, metavar=f"N|pixels|{path}", help="how many superpixels, or your own")
    add = parser.add_argument_group("settings of the methods").add_argument
    add(
        "--steepness",
        type=float,
        metavar="X",
        help="atp: higher makes it cheaper to cut between like regions",
    )
    add("--alpha", type=float, metavar="X", help="lgc: how far labels spread, below 1")
    add("--kernel-width", type=float, metavar="X", help="lgc: the scale of colour differences")
    add(
        "--weight",
        type=values.weight,
        action="append",
        default=[],
        metavar="TERM=X",
        help="fused: the weight of a term, a field of fastseg.Fused; repeatable",
    )
    _add_backbone(add)


def _add_backbone(add: Callable[..., object]) -> None:
    add("--model", metavar="NAME|DIR", help="semantic: where DINOv2-small is (default: the Hugging Face hub)")
    add("--device", metavar="NAME", help="semantic: such as cpu or cuda:1 (default: a GPU if there is one)")
