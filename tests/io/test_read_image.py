import struct
import sys
import zlib

import imagecodecs
import nibabel
import numpy as np
import pillow_heif
import pytest
import skimage.data
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from fastseg import read_image, read_scribbles, read_spacing

RNG = np.random.default_rng(0)
RGB = RNG.integers(0, 256, (12, 17, 3), np.uint8)
GREY = RGB[..., 0]
DEEP = RNG.integers(0, 65_536, (12, 17, 3), np.uint16)
VOLUME = RNG.integers(0, 4096, (6, 12, 17), np.uint16)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)
    assert found.flags.writeable


def with_alpha(pixels, alpha):
    return np.dstack([pixels, np.full(pixels.shape[:2], alpha, pixels.dtype)])


@pytest.mark.parametrize("name", ["a.png", "a.TIF", "a.tiff", "a.WEBP", "a.bmp", "é à 猫.v2.PNG"])
@pytest.mark.parametrize("pixels", [RGB, with_alpha(RGB, 255)])
def test_lossless_formats(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name, lossless=True)
    assert_same(read_image(str(tmp_path / name)), RGB)


def test_content_decides_between_picture_formats(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "PNG")
    assert_same(read_image(tmp_path / "a.jpg"), RGB)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("mode", "shown"), [("L", "L"), ("LA", "L"), ("1", "L"), ("P", "RGB"), ("RGBA", "RGB")])
def test_modes(tmp_path, suffix, mode, shown):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / f"a.{suffix}")
    assert_same(read_image(tmp_path / f"a.{suffix}"), np.array(picture.convert(shown)))


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_cmyk(tmp_path, suffix):
    Image.new("CMYK", (8, 8), (0, 255, 128, 51)).save(
        tmp_path / f"a.{suffix}", **{"jpg": {"quality": 99}}.get(suffix, {})
    )
    np.testing.assert_allclose(read_image(tmp_path / f"a.{suffix}")[4, 4], (204, 0, 102), atol=2)


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (DEEP, DEEP),
        (DEEP[..., 0], DEEP[..., 0]),
        (with_alpha(DEEP, 65_535), DEEP),
        (with_alpha(DEEP[..., 0], 65_535), DEEP[..., 0]),
    ],
)
def test_16_bit_png_keeps_its_depth(tmp_path, pixels, expected):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels)))
    assert_same(read_image(tmp_path / "a.png"), expected)


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4", "f8"])
def test_big_endian(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", VOLUME.astype(dtype), byteorder=">")
    with (tmp_path / "a.NPY").open("wb") as file:
        np.save(file, VOLUME.astype(f">{dtype}"))
    assert_same(read_image(tmp_path / "a.tif"), VOLUME.astype(dtype))
    assert_same(read_image(tmp_path / "a.NPY"), VOLUME.astype(dtype))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("pixels", [RGB, GREY])
def test_orientation_is_applied(tmp_path, suffix, orientation, pixels):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(pixels).save(tmp_path / f"a.{suffix}", exif=exif)
    with (tmp_path / f"a.{suffix}").open("rb") as file:
        expected = np.array(ImageOps.exif_transpose(Image.open(file)))
    assert_same(read_image(tmp_path / f"a.{suffix}"), expected)


@pytest.mark.parametrize(("paint", "ground"), [(30, 255), (255, 0)])
def test_transparent_parts_hide_their_colours(tmp_path, paint, ground):
    pixels = with_alpha(RGB, 0)
    pixels[:6] = (paint, paint, paint, 255)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    image = read_image(tmp_path / "a.png")
    assert (image[:6] == paint).all() and (image[6:] == ground).all()


def test_tiff_whose_zero_is_white(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY, photometric="miniswhite")
    assert_same(read_image(tmp_path / "a.tif"), 255 - GREY)


def test_a_microscopes_fourth_channel_is_not_alpha(tmp_path):
    channels = np.moveaxis(VOLUME[:4], 0, -1)
    tifffile.imwrite(tmp_path / "a.tif", channels, photometric="rgb")
    assert_same(read_image(tmp_path / "a.tif"), channels)


@pytest.mark.parametrize("flavour", ["imagej", "ome"])
def test_tiff_channels_come_last(tmp_path, flavour):
    stack = np.stack([VOLUME, VOLUME + 1], axis=1)
    tifffile.imwrite(tmp_path / "a.tif", stack, metadata={"axes": "ZCYX"}, **{flavour: True})
    assert_same(read_image(tmp_path / "a.tif"), np.moveaxis(stack, 1, -1))


def test_planar_tiff(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.moveaxis(RGB, -1, 0), photometric="rgb", planarconfig="separate")
    assert_same(read_image(tmp_path / "a.tif"), RGB)


@pytest.mark.parametrize("depth", [3, 6])
def test_stacks_saved_page_by_page(tmp_path, depth):
    first, *rest = map(Image.fromarray, VOLUME[:depth])
    first.save(tmp_path / "pillow.tif", save_all=True, append_images=rest)
    for page in VOLUME[:depth]:
        tifffile.imwrite(tmp_path / "appended.tif", page, append=True)
    assert_same(read_image(tmp_path / "pillow.tif"), VOLUME[:depth])
    assert_same(read_image(tmp_path / "appended.tif"), VOLUME[:depth])


@pytest.mark.parametrize(
    ("options", "spacing"),
    [
        ({}, None),
        ({"resolution": (72, 72)}, None),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"axes": "ZYX", "spacing": 3}}, (3, 0.5, 0.25)),
        ({"imagej": True, "resolution": (4, 4), "metadata": {"axes": "ZYX", "unit": "um"}}, (1, 0.25, 0.25)),
        (
            {
                "ome": True,
                "metadata": {"axes": "ZYX", "PhysicalSizeX": 0.2, "PhysicalSizeY": 0.3}
                | {"PhysicalSizeZ": 500, "PhysicalSizeZUnit": "nm"},
            },
            (0.5, 0.3, 0.2),
        ),
        *(
            ({"imagej": True, "resolution": (2, 2), "metadata": {"axes": "ZYX", "spacing": 3, **units}}, spacing)
            for units, spacing in [
                ({"unit": "nm", "zunit": "microns"}, (3000, 0.5, 0.5)),
                ({"unit": "nm", "zunit": "\\u00B5m"}, (3000, 0.5, 0.5)),
                ({"unit": "\\u00C5", "yunit": "nm"}, (3, 5, 0.5)),
                ({"unit": "pixel", "zunit": "nm"}, (3, 0.5, 0.5)),
            ]
        ),
    ],
)
def test_tiff_spacing(tmp_path, options, spacing):
    tifffile.imwrite(tmp_path / "a.tif", VOLUME, **options)
    assert read_spacing(tmp_path / "a.tif") == spacing


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "A.NII.GZ"])
def test_nifti_keeps_its_axes_and_scaling(tmp_path, name):
    scan = nibabel.Nifti1Image(VOLUME[..., None], np.diag([0.7, -1, 6.5, 1]))
    scan.header.set_slope_inter(2, -1024)
    nibabel.save(scan, tmp_path / name)
    assert_same(read_image(tmp_path / name), VOLUME * 2.0 - 1024)
    assert read_spacing(tmp_path / name) == (0.7, 1, 6.5)


def test_a_series_of_volumes_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([VOLUME] * 2), imagej=True, metadata={"axes": "TZYX"})
    with pytest.raises(ValueError, match=r"a\.tif.*\(2, 6, 12, 17\)"):
        read_image(tmp_path / "a.tif")


SAVERS = {
    **{f"a.{kind}": lambda path: Image.fromarray(RGB).save(path) for kind in ("png", "bmp", "webp", "tif")},
    "a.jpg": lambda path: Image.fromarray(np.tile(RGB, (9, 9, 1))).save(path),
    "deep.png": lambda path: path.write_bytes(imagecodecs.png_encode(DEEP)),
    "a.npy": lambda path: np.save(path, RGB),
    "a.nii": lambda path: nibabel.save(nibabel.Nifti1Image(VOLUME, np.eye(4)), path),
    "a.nii.gz": lambda path: nibabel.save(nibabel.Nifti1Image(VOLUME, np.eye(4)), path),
    "stack.tif": lambda path: tifffile.imwrite(path, VOLUME),
    "zlib.tif": lambda path: tifffile.imwrite(path, VOLUME, compression="zlib", metadata=None),
    "imagej.tif": lambda path: tifffile.imwrite(path, VOLUME, imagej=True, truncate=True),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.9])
@pytest.mark.parametrize("read", [read_image, read_scribbles])
def test_a_truncated_file_is_named(tmp_path, name, share, read):
    path = tmp_path / name
    SAVERS[name](path)
    assert read_image(path).size
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"{name}.*corrupt"):
        read(path)


@pytest.mark.parametrize("name", ["a.png", "deep.png", "a.nii.gz"])
def test_a_flipped_bit_is_noticed(tmp_path, name):
    path = tmp_path / name
    SAVERS[name](path)
    content = bytearray(path.read_bytes())
    content[-40] ^= 1
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*corrupt"):
        read_image(path)


def png_that_claims(path, width, height):
    Image.new("1", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    return path


def test_limits_are_checked_from_the_header(tmp_path):
    with pytest.raises(ValueError, match=r"huge\.png.*70000×60000.*limit"):
        read_image(png_that_claims(tmp_path / "huge.png", 60_000, 70_000))


def test_200_megapixels_open(tmp_path):
    Image.new("L", (16_320, 12_240), 7).save(tmp_path / "a.jpg")
    image = read_image(tmp_path / "a.jpg")
    assert image.shape == (12_240, 16_320) and image[-1, -1] == 7


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.bmp"])
def test_pillows_own_limit_is_neither_applied_nor_changed(tmp_path, monkeypatch, name):
    Image.new("RGB", (60, 40)).save(tmp_path / name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert read_image(tmp_path / name).shape[:2] == (40, 60)
    assert Image.MAX_IMAGE_PIXELS == 1000


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.tif"):
        read_image(tmp_path / "gone.tif")


PHOTO = skimage.data.coffee()[:128, :192]


@pytest.mark.parametrize("suffix", ["png", "gif", "bmp", "tif"])
def test_a_palette_may_use_every_index(tmp_path, suffix):
    picture = Image.fromarray(skimage.data.coffee()).quantize(256)
    picture.save(tmp_path / f"a.{suffix}")
    assert np.max(picture) == 255
    assert_same(read_image(tmp_path / f"a.{suffix}"), np.array(picture.convert("RGB")))


@pytest.mark.parametrize("fourth", [lambda noise: noise, lambda noise: noise * (noise > 2900), lambda noise: 0 * noise])
@pytest.mark.parametrize("saturated", [1, 12])
def test_saturated_specks_do_not_make_a_channel_alpha(tmp_path, fourth, saturated):
    channels = RNG.integers(100, 3000, (64, 64, 4), np.uint16)
    channels[..., 3] = fourth(channels[..., 3])
    channels[5, :saturated, 3] = 65_535
    tifffile.imwrite(tmp_path / "a.tif", channels)
    assert_same(read_image(tmp_path / "a.tif"), channels)


@pytest.mark.parametrize("kind", ["assocalpha", "unassalpha"])
@pytest.mark.parametrize("alpha", [np.linspace(0, 1, 192), np.arange(192) > 150])
def test_a_tiffs_alpha_is_laid_on_white(tmp_path, kind, alpha):
    alpha = np.broadcast_to(alpha[:, None], (128, 192, 1))
    stored = np.dstack([PHOTO * alpha if kind == "assocalpha" else PHOTO, 255 * alpha]).round().astype(np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, extrasamples=[kind])
    np.testing.assert_allclose(read_image(tmp_path / "a.tif"), PHOTO * alpha + 255 * (1 - alpha), atol=2)


@pytest.mark.parametrize("mode", ["YCbCr", "LAB"])
@pytest.mark.parametrize("compression", [None, "tiff_lzw", "jpeg"])
@pytest.mark.parametrize("turns", [0, 1])
def test_a_tiffs_colour_space_becomes_rgb(tmp_path, mode, compression, turns):
    picture = Image.fromarray(np.rot90(PHOTO, turns)).convert(mode)
    picture.save(tmp_path / "a.tif", compression=compression, tiffinfo={274: 1 + 5 * turns})
    assert np.abs(read_image(tmp_path / "a.tif") - PHOTO.astype(int)).mean() < 4


def test_deep_lab_is_refused_by_name(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", DEEP, photometric="cielab")
    with pytest.raises(ValueError, match=r"a\.tif.*CIELAB"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize(
    "pages",
    [
        [(PHOTO, {}), (PHOTO[::2, ::2], {"subfiletype": 1})],
        [(PHOTO[::8, ::8], {}), (PHOTO, {})],
        [(PHOTO, {}), (PHOTO[:50, :50], {"metadata": {"Name": "label", "name": "label"}})],
    ],
)
@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
def test_thumbnails_are_passed_over(tmp_path, pages, name):
    with tifffile.TiffWriter(tmp_path / name) as file:
        for pixels, options in pages:
            file.write(pixels, **options)
    assert_same(read_image(tmp_path / name), PHOTO)


def test_unlike_pages_are_no_stack(tmp_path):
    for pixels in (GREY, GREY.astype(np.float32)):
        tifffile.imwrite(tmp_path / "a.tif", pixels, append=True)
    with pytest.raises(ValueError, match=r"a\.tif.*2 separate images"):
        read_image(tmp_path / "a.tif")


def test_axes_of_length_one_are_no_obstacle(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", VOLUME[None, :, None], metadata={"axes": "TZCYX"})
    tifffile.imwrite(tmp_path / "b.tif", VOLUME[None, None])
    np.save(tmp_path / "a.npy", VOLUME[None, :, None])
    for name in ("a.tif", "b.tif", "a.npy"):
        assert_same(read_image(tmp_path / name), VOLUME)


@pytest.mark.parametrize("described", [range(3), range(2)])
def test_missing_ome_planes_are_no_zeros(tmp_path, described):
    planes = "".join(
        f'<TiffData FirstZ="{z}"><UUID FileName="{z}.ome.tif">urn:{z}</UUID></TiffData>' for z in described
    )
    sizes = 'DimensionOrder="XYZCT" Type="uint8" SizeX="17" SizeY="12" SizeZ="3" SizeC="1" SizeT="1"'
    for z in described:
        text = f'<?xml version="1.0"?><OME UUID="urn:{z}"><Image><Pixels {sizes}>{planes}</Pixels></Image></OME>'
        tifffile.imwrite(tmp_path / f"{z}.ome.tif", GREY + z, description=text, metadata=None, ome=False)
    if len(described) == 3:
        assert_same(read_image(tmp_path / "0.ome.tif"), np.stack([GREY + z for z in described]))
        (tmp_path / "1.ome.tif").unlink()
    with pytest.raises(ValueError, match=r"0\.ome\.tif.*1 of its 3 planes"):
        read_image(tmp_path / "0.ome.tif")


@pytest.mark.parametrize(
    ("pixels", "value"), [(RGB | 1, 0), (np.int16(GREY), -9999), (np.float32(RGB), np.nan), (np.float32(GREY), -3.4e38)]
)
def test_no_data_is_masked(tmp_path, pixels, value):
    pixels, is_void = pixels.copy(), np.tri(12, 17, -6, bool)
    pixels[is_void] = value
    tifffile.imwrite(
        tmp_path / "a.tif", pixels, photometric=2 if pixels.ndim == 3 else 1, extratags=[(42113, "s", 0, str(value))]
    )
    with tifffile.TiffWriter(tmp_path / "b.tif") as file:
        file.write(pixels, photometric=2 if pixels.ndim == 3 else 1, metadata=None)
        file.write(~is_void, subfiletype=4, photometric="mask", metadata=None)
    for name in ("a.tif", "b.tif"):
        image = read_image(tmp_path / name)
        np.testing.assert_array_equal(image.data, pixels)
        assert (image.mask.reshape(12, 17, -1) == is_void[..., None]).all()


def test_large_metadata(tmp_path):
    notes, limit = PngImagePlugin.PngInfo(), PngImagePlugin.MAX_TEXT_CHUNK
    notes.add_text("Raw profile type xmp", "0123456789" * 300_000, zip=True)
    Image.fromarray(RGB).save(tmp_path / "a.png", pnginfo=notes, icc_profile=bytes(3_000_000))
    assert_same(read_image(tmp_path / "a.png"), RGB)
    assert limit == PngImagePlugin.MAX_TEXT_CHUNK


@pytest.mark.parametrize("suffix", ["avif", "HEIC"])
@pytest.mark.parametrize("turns", [0, 1])
def test_phone_formats(tmp_path, suffix, turns):
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[274] = 1 + 5 * turns
    Image.fromarray(np.rot90(PHOTO, turns)).save(tmp_path / f"a.{suffix}", quality=90, exif=exif.tobytes())
    assert np.abs(read_image(tmp_path / f"a.{suffix}") - PHOTO.astype(int)).mean() < 4


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [("a.heic", "pillow_heif", "pillow-heif"), ("a.nii", "nibabel", "nibabel")]
    + [(name, "SimpleITK", "SimpleITK") for name in ("a.nrrd", "a.mha", "a.dcm")],
)
def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch, name, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    for own in ("heic", "nifti", "itk", "dicom"):
        monkeypatch.delitem(sys.modules, f"fastseg.io.formats.{own}", raising=False)
    (tmp_path / name).touch()
    with pytest.raises(ImportError, match=f"{name}.*pip install {package}$"):
        read_image(tmp_path / name)


def test_pages_with_their_own_palettes_are_refused(tmp_path):
    first, second = (Image.fromarray(pixels).quantize(16) for pixels in (RGB, 255 - RGB))
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    with pytest.raises(ValueError, match=r"a\.tif.*different palettes"):
        read_image(tmp_path / "a.tif")
