import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms

from fastseg import cutout, read_image, write_cutout

RADIUS = np.hypot(*np.ogrid[-30:30, -40:40])
LABELS = np.where(RADIUS < 20, 2, 1)
NOISE = np.random.default_rng(0).integers(0, 3, (60, 80, 3), np.uint8)
PHOTO = np.uint8([(0, 0, 0), (40, 90, 60), (180, 120, 70)])[LABELS] + NOISE
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("suffix", ["png", "webp", "tif"])
@pytest.mark.parametrize(("background", "kept"), [(None, 2), (1, 2), (2, 1)])
def test_a_hard_edge_is_cut_exactly(tmp_path, suffix, background, kept):
    write_cutout(tmp_path / f"a.{suffix}", PHOTO, LABELS, background=background)
    expected = np.dstack([PHOTO, np.full_like(LABELS, 255)]) * (kept == LABELS)[..., None]
    assert_array_equal(Image.open(tmp_path / f"a.{suffix}"), expected)


def test_white_is_kept_beside_black(tmp_path):
    write_cutout(tmp_path / "a.png", PHOTO, 256 - LABELS)
    assert_array_equal(np.array(Image.open(tmp_path / "a.png"))[..., 3], 255 * (LABELS == 1))


@pytest.mark.parametrize(
    ("image", "suffix", "expected"),
    [
        (PHOTO * np.uint16(257) + 9, "png", PHOTO * np.uint16(257) + 9),
        (PHOTO * np.uint16(257) + 9, "tif", PHOTO * np.uint16(257) + 9),
        (PHOTO * np.uint16(257) + 9, "webp", PHOTO),
        (PHOTO / 255, "tif", np.float32(PHOTO / 255)),
        (PHOTO / 255, "png", PHOTO * np.uint16(257)),
        (PHOTO.astype(int), "png", PHOTO),
        (PHOTO[..., 0], "png", PHOTO[..., [0, 0, 0]]),
    ],
)
def test_colours_and_depth_are_kept(tmp_path, image, suffix, expected):
    write_cutout(tmp_path / f"a.{suffix}", image, LABELS)
    found = imagecodecs.imread(tmp_path / f"a.{suffix}")
    assert_array_equal(found[LABELS == 2, :3], expected[LABELS == 2], strict=True)


@pytest.mark.parametrize("source", ["jpg", "png", "tif"])
@pytest.mark.parametrize("suffix", ["png", "webp", "tif"])
def test_profile_and_resolution_are_kept(tmp_path, source, suffix):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PHOTO)).save(tmp_path / f"photo.{source}", icc_profile=PROFILE, dpi=(150, 300), exif=exif)
    write_cutout(tmp_path / f"a.{suffix}", PHOTO, LABELS, like=tmp_path / f"photo.{source}")
    with Image.open(tmp_path / f"a.{suffix}") as written:
        assert written.info["icc_profile"] == PROFILE and written.size == (80, 60)
        dpi = written.info.get("dpi") or (written.getexif()[282], written.getexif()[283])
        assert_allclose(np.float64(dpi), (300, 150), atol=0.02)


@pytest.mark.parametrize(("mode", "space", "written"), [("L", b"GRAY", "LA"), ("CMYK", b"CMYK", "RGBA")])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_profile_goes_only_with_its_own_channels(tmp_path, mode, space, written, suffix):
    profile = PROFILE[:16] + space + PROFILE[20:]
    Image.fromarray(PHOTO).convert(mode).save(tmp_path / "a.jpg", icc_profile=profile)
    write_cutout(tmp_path / f"a.{suffix}", read_image(tmp_path / "a.jpg"), LABELS, like=tmp_path / "a.jpg")
    with Image.open(tmp_path / f"a.{suffix}") as picture:
        assert (picture.mode, picture.info.get("icc_profile")) == (written, profile if mode == "L" else None)


@pytest.mark.parametrize("alpha", [np.uint8(np.clip(RADIUS * 25, 1, 255)), np.full(LABELS.shape, 100, np.uint8)])
def test_transparency_is_kept(tmp_path, alpha):
    Image.fromarray(np.dstack([PHOTO, alpha])).save(source := tmp_path / "photo.png")
    write_cutout(tmp_path / "a.png", read_image(source), LABELS, like=source)
    found = np.array(Image.open(tmp_path / "a.png"))
    assert_array_equal(found[RADIUS < 18], np.dstack([PHOTO, alpha])[RADIUS < 18])
    assert not found[RADIUS > 22].any()


def test_unknown_makes_a_trimap(tmp_path):
    band = np.abs(RADIUS - 18) < 6
    write_cutout(tmp_path / "a.png", PHOTO, 1 + (RADIUS < 13), unknown=band)
    assert_array_equal(Image.open(tmp_path / "a.png"), cutout(PHOTO, np.where(band, 128, 255 * (RADIUS < 13))))
    assert_array_equal(np.array(Image.open(tmp_path / "a.png"))[..., 3] > 127, LABELS == 2)


def test_a_scan_with_no_white_is_stretched(tmp_path):
    write_cutout(tmp_path / "a.tif", np.stack([np.int16([0, -1000, 400])[LABELS]] * 3), np.stack([LABELS] * 3))
    assert_array_equal(tifffile.imread(tmp_path / "a.tif")[1], 255 * np.dstack([LABELS == 2] * 4))
