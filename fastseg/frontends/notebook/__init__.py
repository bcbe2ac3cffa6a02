"""Draw on an image in a notebook."""

import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ...checks import Boxes, check_names
from ...editing.opening import new_session, resumed_session, subject_of
from ...io.output import check_output
from ...io.raster import FilePath
from ...prompts.prior import GivenPrior
from ...startup import announce_compiling, warm_up_for

if TYPE_CHECKING:
    from .editor import Editor


def edit(
    image: ArrayLike | FilePath,
    scribbles: ArrayLike | None = None,
    *,
    boxes: Boxes | None = None,
    prior: GivenPrior | None = None,
    names: Mapping[int, str] | None = None,
    autosave: FilePath | None = None,
    resume: FilePath | None = None,
    **options: Any,
) -> "Editor":
    """Make an editor, which a notebook shows when it is a cell's last value. Needs the `widget` extra.

    Parameters
    ----------
    image : array of shape (rows, cols) or (slices, rows, cols), with or without a channel axis; or a path
        A file brings its voxel size, and a scan its orientation.
    scribbles : integer array of the image's spatial shape, optional
        Marks to start from. 0 is unmarked.
    boxes : {label: (top, left, bottom, right)}, optional
        Boxes to start from. Six numbers in a volume.
    prior : optional
        A rough mask to start from, as for `segment`.
    names : {label: str}, optional
        The brushes to offer. More can be added and renamed in the editor.
    autosave : path, optional
        An `.npz` file that the work is saved to after each drag. Once it exists, the editor starts from it.
    resume : path, optional
        A file from `Editor.save`, in place of `scribbles`, `boxes` and `prior`. It is only read.
    **options
        Those of `Canvas`. `background` is the background brush's label: by default that named Background, or else 1,
        or the first free label if 1 is named, is boxed, is an object of the prior, or is the only one marked.
        With 0 or None there is no such brush.

    Examples
    --------
    >>> import fastseg, skimage.data
    >>> editor = fastseg.edit(skimage.data.coffee(), names={1: "cup", 2: "spoon"})
    >>> editor.names
    {1: 'cup', 2: 'spoon', 3: 'Background'}
    >>> editor.labels.shape
    (400, 600)
    """
    if find_spec("anywidget") is None:
        raise ImportError(
            "fastseg.edit needs the 'widget' extra: run `pip install anywidget`, or "
            "`pip install '.[widget]'` in fastseg's folder, and restart JupyterLab"
        )
    from .editor import Editor

    subject, names = subject_of(image, options), check_names({} if names is None else names)
    if resume is not None and not (scribbles is None and boxes is None and prior is None):
        raise ValueError("resume brings its own marks, boxes and prior: leave out scribbles, boxes and prior")
    if autosave is not None:
        check_output(autosave, [".npz"])
    elif resume is not None and not (names or options) and (editor := Editor.just_saved(resume, subject.image)):
        return editor

    earlier = None if autosave is None else Editor.flushed(autosave)
    with announce_compiling(lambda: print("fastseg is compiling its kernels, once…", file=sys.stderr)):
        if autosave is not None and os.path.exists(autosave):
            session = resumed_session(subject, autosave, lambda saved: names | saved)
        elif resume is not None:
            session = resumed_session(subject, resume, lambda saved: saved | names)
        else:
            session = new_session(subject, scribbles, boxes, prior, names)
        warm_up_for(session.canvas)
    if earlier is not None:
        earlier.close()  # Two editors of one file would undo each other's work.
    return Editor(session, autosave)
