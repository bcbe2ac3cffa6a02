"""Scans and maps: where their pixels lie, as their own libraries see it."""

from itertools import permutations

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from fastseg import read_image, read_prior, read_scribbles, read_spacing, write_labels

RNG = np.random.default_rng(0)
VOLUME = RNG.integers(-1000, 1000, (5, 6, 7), np.int16)
MARKS = np.pad(RNG.integers(1, 9, (3, 3, 4), np.uint8), [(1, 1), (2, 1), (1, 2)])
DIRECTION = Rotation.from_rotvec([0.1, 0.2, 0.3]).as_matrix()


def placed(values):
    image = sitk.GetImageFromArray(values)
    image.SetSpacing((0.5, 0.75, 3))
    image.SetOrigin((10, -20, 30))
    image.SetDirection(DIRECTION.ravel())
    return image


def save_series(folder, slices=range(5), series="1.2.3"):
    folder.mkdir(exist_ok=True)
    volume, writer = placed(VOLUME), sitk.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    writer.SetImageIO("GDCMImageIO")
    for z in slices:
        plane = volume[:, :, z]
        tags = {"0008|0060": "CT", "0020|000e": series, "0020|0013": "1"}
        tags["0020|0032"] = "\\".join(f"{x:.5f}" for x in volume.TransformIndexToPhysicalPoint((0, 0, z)))
        tags["0020|0037"] = "\\".join(f"{x:.8f}" for x in DIRECTION.T[:2].ravel())
        for tag, value in tags.items():
            plane.SetMetaData(tag, value)
        writer.SetFileName(str(folder / f"{series}-{z * 3 % 5}.dcm"))  # names are in no order
        writer.Execute(plane)
    return folder


@pytest.fixture(params=["scan.nrrd", "scan.mha", "scan.mhd", "series"])
def scan(request, tmp_path):
    if request.param == "series":
        return save_series(tmp_path / "series")
    sitk.WriteImage(placed(VOLUME), tmp_path / request.param)
    return tmp_path / request.param


def test_scans_are_read_with_their_voxel_size(scan):
    assert_array_equal(read_image(scan), VOLUME)
    assert_allclose(read_spacing(scan), (3, 0.75, 0.5), rtol=1e-4)


@pytest.mark.parametrize("name", ["a.nrrd", "a.MHA", "a.nii.gz"])
def test_labels_lie_where_the_scan_does(tmp_path, scan, name):
    write_labels(tmp_path / name, MARKS, like=scan)
    assert_array_equal(read_scribbles(tmp_path / name, VOLUME, like=scan), MARKS)
    written = sitk.ReadImage((tmp_path / name).rename(tmp_path / name.lower()))
    on_scan = sitk.Resample(written, placed(VOLUME), interpolator=sitk.sitkNearestNeighbor)
    assert_array_equal(sitk.GetArrayFromImage(on_scan), MARKS)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("name", ["marks.seg.nrrd", "marks.nii"])
def test_cropped_turned_and_flipped_marks_are_aligned(tmp_path, order, name):
    sitk.WriteImage(placed(VOLUME), tmp_path / "scan.mha")
    marks = sitk.Flip(sitk.PermuteAxes(placed(MARKS)[1:6, 1:, 1:4], order), (True, False, order[0] == 1))
    sitk.WriteImage(marks, tmp_path / name)
    assert_array_equal(read_scribbles(tmp_path / name, VOLUME, like=tmp_path / "scan.mha"), MARKS)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda marks: marks.SetOrigin((10.2, -20, 30)), "another origin"),
        (lambda marks: marks.SetOrigin(marks.TransformIndexToPhysicalPoint((4, 0, 0))), "outside the image"),
        (lambda marks: marks.SetSpacing((0.5, 0.75, 2)), "voxel size"),
        (lambda marks: marks.SetDirection(np.eye(3).ravel()), "tilted"),
    ],
)
def test_marks_that_cannot_be_aligned_are_refused(tmp_path, scan, change, cause):
    change(marks := placed(MARKS))
    sitk.WriteImage(marks, tmp_path / "marks.nrrd")
    with pytest.raises(ValueError, match=rf"marks\.nrrd.*{cause}"):
        read_scribbles(tmp_path / "marks.nrrd", VOLUME, like=scan)


def test_a_prior_may_cover_the_same_space_more_coarsely(tmp_path):
    sitk.WriteImage(placed(np.zeros((8, 8, 8), np.uint8)), tmp_path / "scan.nrrd")
    rough = sitk.BinShrink(placed(np.tri(8, dtype=np.uint8)[..., None].repeat(8, 2) * 3), (2, 2, 2))
    sitk.WriteImage(sitk.Flip(rough, (False, True, False)), tmp_path / "a.nrrd")
    assert_array_equal(read_prior(tmp_path / "a.nrrd", like=tmp_path / "scan.nrrd"), sitk.GetArrayFromImage(rough))
    sitk.WriteImage(rough[2:], tmp_path / "a.nrrd")
    with pytest.raises(ValueError, match="another origin"):
        read_prior(tmp_path / "a.nrrd", like=tmp_path / "scan.nrrd")


TURNED = np.array([[0, -2, 0, 9], [1, 0, 0, 4], [0, 0, 3, 1], [0, 0, 0, 1.0]])


@pytest.mark.parametrize(
    "affines",
    [
        (TURNED, None),
        (None, TURNED),
        (None, None),
        (np.eye(4), None),
        (TURNED, np.eye(4)),
        (TURNED, np.diag([1, 2, 3, 1])),
    ],
)
def test_a_nifti_with_no_orientation_is_taken_as_it_is(tmp_path, affines):
    for name, values, affine in zip(("scan.nii", "marks.nii"), (VOLUME, MARKS), affines, strict=True):
        nibabel.save(nibabel.Nifti1Image(values, affine), tmp_path / name)
    assert_array_equal(read_scribbles(tmp_path / "marks.nii", VOLUME, like=tmp_path / "scan.nii"), MARKS)


def test_broken_series_are_refused(tmp_path):
    save_series(save_series(tmp_path / "two"), series="1.2.4")
    (save_series(tmp_path / "broken", range(4)) / "last.dcm").write_bytes(b"\0" * 200)
    save_series(tmp_path / "gap", [0, 1, 3, 4])
    (tmp_path / "empty").mkdir()
    for name, cause in {"two": "2 DICOM series", "broken": "last.dcm", "gap": "missing", "empty": "no DICOM"}.items():
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            read_image(tmp_path / name)


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.dcm"])
@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("share", [0, 0.5, 0.95])
def test_a_truncated_scan_is_named(tmp_path, name, compressed, share):
    sitk.WriteImage(sitk.GetImageFromArray(RNG.integers(0, 999, (1, 60, 70), np.int16)), tmp_path / name, compressed)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match=f"{name}.*corrupt"):
        read_image(tmp_path / name)


@pytest.mark.parametrize("suffix", ["tif", "nii", "nrrd", "mha"])
@pytest.mark.parametrize(
    "shape", [(20, 30), (1, 30), (1, 20, 30), (20, 1, 30), (20, 30, 1), (1, 1, 1), (20, 30, 3), (3, 20, 30)]
)
@pytest.mark.parametrize("top", [200, 70_000])
def test_labels_read_back_in_every_shape(tmp_path, suffix, shape, top):
    spacing = (2.0, 3.0, 4.0)[: len(shape)]
    nibabel.save(nibabel.Nifti1Image(np.zeros(shape), np.diag([2.0, 3, 4, 1])), tmp_path / "scan.nii")
    labels = RNG.integers(top - 2, top, shape)
    write_labels(tmp_path / f"a.{suffix}", labels, like=tmp_path / "scan.nii")
    assert read_spacing(tmp_path / f"a.{suffix}") == spacing
    for image in (None, labels):
        found = read_scribbles(tmp_path / f"a.{suffix}", image)
        assert found.shape == shape and (found == labels).all()


@pytest.mark.parametrize("unit", ["Å", "µm", "in"])
@pytest.mark.parametrize("top", [2, 70_000])
def test_any_unit_is_written(tmp_path, unit, top):
    sizes = {f"PhysicalSize{axis}{field}": value for axis in "XYZ" for field, value in (("", 2), ("Unit", unit))}
    tifffile.imwrite(tmp_path / "a.ome.tif", VOLUME, metadata={"axes": "ZYX", **sizes})
    write_labels(tmp_path / "b.tif", np.full(VOLUME.shape, top), like=tmp_path / "a.ome.tif")
    assert read_spacing(tmp_path / "b.tif") == (2, 2, 2)


def save_map(path, values, east=5e5):
    keys = (1, 1, 0, 2, 1026, 34737, 6, 0, 3072, 0, 1, 32633)
    tags = [(33550, "d", 3, (0.5, 0.5, 0)), (33922, "d", 6, (0, 0, 0, east, 4e6, 0)), (34735, "H", 12, keys)]
    tifffile.imwrite(
        path, values, extratags=[*tags, (34736, "d", 1, 0.5), (34737, "s", 0, "15°E|".encode())], byteorder=">"
    )


def test_labels_keep_a_georeference_and_marks_follow_theirs(tmp_path):
    save_map(tmp_path / "map.tif", VOLUME[2])
    write_labels(tmp_path / "a.tif", MARKS[2], like=tmp_path / "map.tif")
    with tifffile.TiffFile(tmp_path / "a.tif") as written, tifffile.TiffFile(tmp_path / "map.tif") as source:
        assert written.geotiff_metadata == source.geotiff_metadata
    save_map(tmp_path / "marks.tif", MARKS[2, :, 1:], east=5e5 + 0.5)
    assert_array_equal(read_scribbles(tmp_path / "marks.tif", VOLUME[2], like=tmp_path / "map.tif"), MARKS[2])
