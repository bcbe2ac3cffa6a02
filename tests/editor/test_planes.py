import itertools

import nibabel
import numpy as np
import pytest
from views import View, box, stroke

import fastseg
from fastseg.frontends.browser.planes import acquired_axis, planes_of
from fastseg.io.raster import Header

# In RAS order, with thick axial slices, and one bright voxel towards the right, the front and the head.
HEAD = np.zeros((30, 40, 10), np.uint8)
HEAD[25, 32, 8] = 200
AFFINE = np.diag([1.0, 1, 5, 1])
LAYOUTS = [
    list(zip(order, signs, strict=True))
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]


def stored(layout):
    return nibabel.Nifti1Image(HEAD, AFFINE).as_reoriented(np.array(layout))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_scan_looks_the_same_however_it_is_stored(layout):
    scan = stored(layout)
    voxels, header = np.asarray(scan.dataobj), Header(scan.shape, affine=scan.affine)
    planes = planes_of(scan.shape, header)
    assert planes[acquired_axis(scan.shape, scan.header.get_zooms(), header)].name == "Axial"
    expected = {"Axial": ("APRL", [7, 4]), "Coronal": ("SIRL", [1, 4]), "Sagittal": ("SIAP", [1, 7])}
    [voxel] = np.argwhere(voxels)
    for plane in planes:
        index = voxel[plane.axis]
        [shown] = np.argwhere(plane.view(voxels, index)).tolist()
        assert (plane.sides, shown) == expected[plane.name]
        assert plane.to_array([shown], index).tolist() == [voxel.tolist()]
        assert plane.rectangle(voxel, voxel + 1, index) == [*shown, shown[0] + 1, shown[1] + 1]


@pytest.mark.parametrize("layout", LAYOUTS[::7])
def test_edits_land_where_they_were_drawn(layout, tmp_path):
    nibabel.save(stored(layout), tmp_path / "head.nii.gz")
    editor, plane = fastseg.edit(tmp_path / "head.nii.gz"), int(layout[2][0])
    place = {"plane": plane, "index": 8 if layout[2][1] > 0 else 1}
    view = View(editor, ((0, 40, 1), (0, 30, 1)), **place)
    hovered = view.send(hover={"point": (7, 4), "label": 2, "radius": 2})
    previewed = view.unpack("preview", hovered["previewed"], np.zeros((40, 30)))
    view.send(stroke(2, (7, 4), **place))
    assert editor.scribbles[fastseg.read_image(tmp_path / "head.nii.gz") > 0].tolist() == [2]
    assert view.planes[1, 7, 4] == 2
    assert np.array_equal(previewed, view.planes[0] == 2)
    assert view.send(box(2, (1.5, 0.5), (19.5, 9.5), **place))["slice"]["boxes"][0]["rectangle"] == [2, 1, 20, 10]


@pytest.mark.parametrize(
    ("shape", "spacing", "is_nifti", "axis"),
    [
        ((9, 9, 9), (1, 1, 1), False, 0),
        ((9, 9, 9), (1, 1, 1), True, 2),
        ((9, 9, 9), (0.7, 0.7, 0.5), False, 2),
        ((9, 9, 9), (0.9, 4, 1), True, 1),
        ((9, 9, 1), (5, 1, 1), False, 2),
    ],
)
def test_the_acquired_axis(shape, spacing, is_nifti, axis):
    assert acquired_axis(shape, spacing, Header(shape, nifti=is_nifti)) == axis
