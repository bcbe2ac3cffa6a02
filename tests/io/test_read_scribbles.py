import imagecodecs
import nibabel
import numpy as np
import pytest
import skimage.data
import tifffile
from PIL import Image, ImageDraw
from scipy import ndimage

from fastseg import read_image, read_scribbles, write_labels
from fastseg.palette import BRUSHES, brush_name

PHOTO = skimage.data.astronaut()[:300, 100:420]
SHAPE = PHOTO.shape[:2]
BLUE, RED, YELLOW, WHITE = (0, 0, 255), (255, 0, 0), (255, 255, 0), (255, 255, 255)


def drawn(widths=(5, 5)):
    """Two strokes that cross."""
    sheet = Image.new("L", SHAPE[::-1])
    ImageDraw.Draw(sheet).line([(10, 20), (150, 60), (290, 280)], 1, widths[0])
    ImageDraw.Draw(sheet).line([(20, 280), (120, 200), (300, 30)], 2, widths[1])
    return np.array(sheet)


MARKS = drawn()


def painted(ground, brushes, softness=0.0, marks=MARKS, opacity=1.0):
    if isinstance(ground, str):
        grounds = {"photo": Image.fromarray(PHOTO), "clear": Image.new("RGBA", SHAPE[::-1])}
        ground = grounds.get(ground) or Image.new("RGB", SHAPE[::-1], ground)
    picture = ground.convert("RGBA")
    for label, brush in enumerate(brushes, 1):
        layer = Image.new("RGBA", picture.size, brush)
        cover = ndimage.gaussian_filter(255.0 * opacity * (marks == label), softness)
        layer.putalpha(Image.fromarray(cover.round().astype(np.uint8)))
        picture.alpha_composite(layer)
    return picture.convert(ground.mode)


@pytest.fixture
def reread(tmp_path):
    def save_and_read(picture, suffix="png", image=PHOTO, colors=None, **options):
        picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        picture.save(tmp_path / f"marks.{suffix}", **options)
        return read_scribbles(tmp_path / f"marks.{suffix}", image, colors=colors)

    return save_and_read


def assert_strokes(found, labels, marks=MARKS, reach=2):
    """Exactly these labels, each on most of its own stroke and nowhere else."""
    assert set(np.unique(found)) == {0, *labels}
    for stroke, label in enumerate(labels, 1):
        assert np.mean(found[marks == stroke] == label) > 0.5
        assert ndimage.maximum_filter(marks == stroke, 2 * reach + 1)[found == label].all()


def one_dot_each():
    labels = np.zeros(SHAPE, np.uint16)
    labels.flat[np.random.default_rng(0).choice(labels.size, 3000, replace=False)] = np.arange(1, 3001)
    return labels


LABEL_IMAGES = {
    "small values": MARKS,
    "7 and 200": np.uint8([0, 7, 200])[MARKS],
    "hairlines": np.uint8([0, 128, 255])[drawn((1, 1))],
    "16 bits": np.uint16([0, 300, 65_535])[MARKS],
    "fully marked": np.uint8([9, 100, 200])[MARKS],
    "dots": one_dot_each(),
    "tiles": np.arange(150 * 160, dtype=np.uint16).reshape(150, 160).repeat(2, 0).repeat(2, 1),
    "numbered block": np.pad(np.arange(1, 401, dtype=np.uint16).reshape(20, 20), [(140, 140), (150, 150)]),
    "random": np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8),
    "blank": 0 * MARKS,
}


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("name", LABEL_IMAGES)
def test_label_images_keep_their_values(reread, name, suffix):
    np.testing.assert_array_equal(reread(LABEL_IMAGES[name], suffix), LABEL_IMAGES[name], strict=True)


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_palette_indices_are_kept(reread, suffix):
    picture = Image.fromarray(MARKS * 3)
    picture.putpalette([0] * 9 + [128, 0, 0] + [0] * 6 + [255, 0, 0])
    np.testing.assert_array_equal(reread(picture, suffix), MARKS * 3)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA"])
@pytest.mark.parametrize("name", ["small values", "7 and 200"])
def test_a_label_image_saved_with_more_channels(reread, name, mode):
    picture = Image.fromarray(LABEL_IMAGES[name]).convert(mode)
    np.testing.assert_array_equal(reread(picture), LABEL_IMAGES[name])
    picture.putalpha(Image.fromarray(MARKS > 0))
    np.testing.assert_array_equal(reread(picture), LABEL_IMAGES[name])


def test_the_result_can_be_edited(reread):
    assert reread(MARKS).flags.writeable


def test_hard_greys_on_white(reread):
    np.testing.assert_array_equal(reread(np.uint8([255, 0, 100])[MARKS]), np.uint8([0, 254, 100])[MARKS])


@pytest.mark.parametrize("ground", ["clear", "black", "white", "photo"])
@pytest.mark.parametrize("widths", [(1, 1), (2, 15)])
def test_hard_strokes_are_exact(reread, ground, widths):
    marks = drawn(widths)
    np.testing.assert_array_equal(reread(painted(ground, [BLUE, RED], marks=marks)), marks)


PAIRS = [(BLUE, RED), ((34, 177, 76), (237, 28, 36)), (YELLOW, RED), ((0, 255, 255), (255, 0, 255))]


@pytest.mark.parametrize("ground", ["black", "white", "photo"])
@pytest.mark.parametrize(
    ("softness", "suffix", "quality"), [(1, "png", 0), (0, "jpg", 90), (0.7, "jpg", 70), (0, "webp", 80)]
)
@pytest.mark.parametrize("brushes", PAIRS)
def test_soft_and_compressed_strokes(reread, ground, softness, suffix, quality, brushes):
    found = reread(painted(ground, brushes, softness), suffix, quality=quality)
    assert_strokes(found, [BRUSHES[brush_name(brush)] for brush in brushes])


@pytest.mark.parametrize("ground", ["clear", "black", "white"])
@pytest.mark.parametrize("softness", [0, 1])
def test_strokes_reduced_to_a_palette(reread, ground, softness):
    found = reread(painted(ground, [BLUE, RED], softness).quantize(64))
    assert_strokes(found, [found[20, 10], found[280, 20]])


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(("width", "softness"), [(5, 0.7), (4, 1), (25, 4)])
def test_a_soft_grey_brush_is_no_label_image(reread, mode, width, softness):
    marks = drawn((width, width))
    picture = painted("black", [(128, 128, 128), WHITE], softness, marks).convert(mode)
    assert_strokes(reread(picture), [128, 255], marks, reach=2 + int(softness))


@pytest.mark.parametrize("values", [(60, 120), (85, 170), (200, 255)])
@pytest.mark.parametrize(("softness", "suffix"), [(0.8, "png"), (0, "jpg")])
def test_two_like_greys_stay_two_labels(reread, values, softness, suffix):
    found = reread(painted("black", [(value,) * 3 for value in values], softness).convert("L"), suffix, quality=90)
    labels = np.unique(found)[1:]
    np.testing.assert_allclose(labels, values, rtol=0.1)
    assert_strokes(found, labels)


@pytest.mark.parametrize("ground", ["black", "white"])
def test_a_dithered_edge_is_no_brush(reread, ground):
    assert_strokes(reread(painted(ground, [BLUE, RED], 1).convert("P")), [1, 2])


def test_a_grey_canvas_is_ground(reread):
    np.testing.assert_array_equal(reread(painted("silver", [BLUE, RED])), MARKS)


def test_a_rim_of_one_value_is_a_soft_edge(reread):
    stroke = MARKS == 2
    rimmed = np.where(stroke, 255, 90 * ndimage.binary_dilation(stroke)).astype(np.uint8)
    np.testing.assert_array_equal(reread(rimmed), 255 * stroke)


@pytest.mark.parametrize("ground", ["clear", "photo"])
def test_translucent_brushes(reread, ground):
    assert_strokes(reread(painted(ground, [BLUE, RED], 0.7, opacity=0.5)), [1, 2])


@pytest.mark.parametrize("ground", ["white", "photo"])
@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_thin_and_thick_strokes_of_one_brush_and_a_dot_of_another(reread, ground, suffix):
    marks = drawn((2, 12)).clip(0, 1)
    marks[20:26, 200:206] = 2
    assert_strokes(reread(painted(ground, [BLUE, YELLOW], 0.6, marks), suffix, quality=90), [1, 4], marks)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_strokes_on_a_copy_of_a_grey_or_deep_photo(reread, suffix):
    grey = PHOTO[..., 1]
    picture = painted(Image.fromarray(grey).convert("RGB"), [BLUE, RED])
    assert_strokes(reread(picture, suffix, grey), [1, 2])
    assert_strokes(reread(picture, suffix, grey.astype(np.uint16) * 16 + 100), [1, 2])


def test_strokes_on_a_copy_of_a_photo_with_transparent_parts(reread, tmp_path):
    cut = Image.fromarray(PHOTO)
    cut.putalpha(Image.fromarray(np.tri(*SHAPE, 100, bool)))
    cut.save(tmp_path / "cut.png")
    assert_strokes(reread(painted(cut, [BLUE, RED]), image=read_image(tmp_path / "cut.png")), [1, 2])


def test_strokes_with_16_bit_colour(tmp_path):
    pixels = np.array(painted("white", [BLUE, RED], 1)) * np.uint16(257)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    assert_strokes(read_scribbles(tmp_path / "a.png", PHOTO), [1, 2])


def test_scribbles_are_turned_upright_too(reread):
    exif = Image.Exif()
    exif[274] = 6
    assert_strokes(reread(np.rot90(painted("photo", [BLUE, RED])), "jpg", exif=exif), [1, 2])


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_an_unpainted_copy_has_no_marks(reread, suffix):
    assert not reread(PHOTO, suffix).any()


@pytest.mark.parametrize("ground", ["black", "white", "photo"])
@pytest.mark.parametrize(("softness", "suffix"), [(1, "png"), (0, "jpg")])
def test_two_reds_clash_until_colors_tells_them_apart(reread, ground, softness, suffix):
    picture = painted(ground, [RED, (150, 0, 20)], softness)
    with pytest.raises(ValueError, match="both snap to the colour red"):
        reread(picture, suffix, quality=90)
    assert_strokes(reread(picture, suffix, colors={"red": 300, "#960014": 5}, quality=90), [300, 5])


def test_colors_must_cover_every_brush_and_may_skip_one(reread):
    picture = painted("white", [BLUE, RED])
    with pytest.raises(ValueError, match="no label for its blue brush, #0000ff"):
        reread(picture, colors={RED: 1})
    np.testing.assert_array_equal(reread(picture, colors={RED: 1, BLUE: 0}), MARKS == 2)


@pytest.mark.parametrize("colors", [{"reddish": 1}, {(1, 2): 1}, {(0, 0, 256): 1}, {"red": -1}, {"red": 1.5}])
def test_bad_colors(reread, colors):
    with pytest.raises(ValueError, match="colors: "):
        reread(MARKS, colors=colors)


def test_another_size_is_an_error_with_both(reread):
    with pytest.raises(ValueError, match=r"marks\.png.*320×300.*300×320"):
        reread(MARKS.T.copy())
    with pytest.raises(ValueError, match=r"300×320.*5×300×320"):
        reread(MARKS, image=np.zeros((5, *SHAPE)))


@pytest.mark.parametrize("other", [PHOTO[::-1].copy(), PHOTO[::-1, :, 0].copy()])
def test_another_photo_is_not_scribbles(reread, other):
    with pytest.raises(ValueError, match="neither labels, nor strokes"):
        reread(other)


def test_small_values_do_not_survive_jpeg(reread):
    with pytest.raises(ValueError, match="too faint"):
        reread(MARKS, "jpg")


@pytest.mark.parametrize(("value", "cause"), [(-1, "negative"), (0.5, "fractions"), (np.nan, "NaN")])
def test_values_that_are_no_labels(tmp_path, value, cause):
    np.save(tmp_path / "a.npy", np.where(MARKS, value, 0))
    with pytest.raises(ValueError, match=rf"a\.npy.*{cause}"):
        read_scribbles(tmp_path / "a.npy", PHOTO)


def test_volumes(tmp_path):
    volume = np.stack([MARKS, 0 * MARKS, MARKS])
    nibabel.save(nibabel.Nifti1Image(volume.astype(np.float32), np.eye(4)), tmp_path / "a.nii.gz")
    tifffile.imwrite(tmp_path / "a.tif", np.uint8([(0, 0, 0), BLUE, RED])[volume], photometric="rgb")
    for name in ("a.nii.gz", "a.tif"):
        np.testing.assert_array_equal(read_scribbles(tmp_path / name, volume), volume, strict=True)


def cluttered(seed, width):
    """A photo, and two or three wandering strokes."""
    rng = np.random.default_rng(seed)
    photo = [skimage.data.coffee, skimage.data.astronaut, skimage.data.chelsea][seed % 3]()[:300, :400]
    sheet = Image.new("L", (400, 300))
    for label in (1, 2, 1):
        ImageDraw.Draw(sheet).line([tuple(point) for point in rng.uniform(5, (395, 295), (3, 2))], label, width)
    brushes = [(BLUE, RED), ((63, 72, 204), (237, 28, 36))][seed % 2]
    marks = np.array(sheet)
    return photo, marks, np.where(marks[..., None], np.uint8([WHITE, *brushes])[marks], photo)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("width", [1, 2, 3])
def test_thin_jpeg_strokes_are_read_from_three_pixels_and_never_misread(reread, seed, width):
    photo, marks, picture = cluttered(seed, width)
    try:
        found = reread(picture, "jpg", photo, quality=90)
    except ValueError as error:
        assert width < 3 and "too thin" in str(error)
    else:
        assert_strokes(found, [1, 2], marks)


@pytest.mark.parametrize("ground", ["clear", "black", "white", "photo"])
@pytest.mark.parametrize("other", [(150, 0, 20), (192, 128, 128), (252, 0, 0)])
def test_exact_colours_that_share_a_hue_take_further_numbers(reread, ground, other):
    np.testing.assert_array_equal(reread(painted(ground, [other, RED])), np.uint8([0, 9, 2])[MARKS])
    np.testing.assert_array_equal(reread(painted(ground, [RED, other])), np.uint8([0, 2, 9])[MARKS])


def test_a_class_mask_of_many_touching_colours(reread):
    classes = np.arange(15 * 16).reshape(15, 16).repeat(20, 0).repeat(20, 1)
    colours = np.random.default_rng(0).integers(1, 255, (classes.max() + 1, 3), np.uint8)
    found = reread(colours[classes])
    assert found.all() and len(np.unique(found)) == len(np.unique([found.ravel(), classes.ravel()], axis=1).T) == 240


RADIUS = np.hypot(*np.ogrid[-150:150, -160:160])
TRIMAPS = {"band": np.select([RADIUS < 60, RADIUS < 75], [2, 0], 1), "ground": drawn((8, 8))}


@pytest.mark.parametrize("name", TRIMAPS)
@pytest.mark.parametrize("grey", [102, 127, 128])
@pytest.mark.parametrize(
    "form",
    [
        *(lambda sheet, mode=mode: Image.fromarray(sheet).convert(mode) for mode in ("L", "LA", "RGB", "RGBA")),
        lambda sheet: Image.fromarray(sheet).quantize(3),
        lambda sheet: sheet * np.uint16(257),
    ],
)
def test_trimaps(reread, name, grey, form):
    marks = TRIMAPS[name]
    np.testing.assert_array_equal(reread(form(np.uint8([grey, 0, 255])[marks])), np.uint8([0, 254, 255])[marks])


@pytest.mark.parametrize("name", TRIMAPS)
@pytest.mark.parametrize(("softness", "suffix"), [(0.8, "png"), (0, "jpg")])
def test_soft_and_compressed_trimaps(reread, name, softness, suffix):
    sheet = ndimage.gaussian_filter(np.uint8([128, 0, 255])[TRIMAPS[name]], softness)
    assert_strokes(reread(sheet, suffix), [254, 255], TRIMAPS[name])


def test_what_is_no_trimap(reread, tmp_path):
    trimap = np.uint8([128, 0, 255])[TRIMAPS["band"]]
    with_a_fourth = np.where(RADIUS < 5, np.uint8(7), trimap)
    side_by_side = np.uint8((RADIUS < 90) * np.where(np.arange(320) < 160, 128, 255))
    for labels in (with_a_fourth, side_by_side, np.uint8(128 * (RADIUS < 200))):
        np.testing.assert_array_equal(reread(labels), labels)
    for name in ("a.png", "a.tif"):
        write_labels(tmp_path / name, trimap)
        np.testing.assert_array_equal(read_scribbles(tmp_path / name), trimap)


RAMP = np.arange(256).repeat(3).reshape(256, 3).T
FIRE = np.random.default_rng(0).integers(0, 256, (3, 256)) * (np.arange(256) != 1)


@pytest.mark.parametrize("labels", [MARKS, MARKS + 1, MARKS * 100], ids=["marks", "full", "bright"])
@pytest.mark.parametrize(
    "options",
    [
        {"photometric": "miniswhite"},
        {"photometric": "miniswhite", "imagej": True},
        {"colormap": np.uint16(FIRE * 257), "imagej": True},
    ],
)
def test_how_a_tiff_is_shown_changes_no_label(tmp_path, labels, options):
    tifffile.imwrite(tmp_path / "a.tif", labels, **options)
    np.testing.assert_array_equal(read_scribbles(tmp_path / "a.tif", PHOTO), labels)


@pytest.mark.parametrize("labels", [MARKS, MARKS + 1])
def test_how_a_png_is_shown_changes_no_label(reread, labels):
    np.testing.assert_array_equal(reread(labels, transparency=2), labels)
    for palette in (255 - RAMP, FIRE):
        picture = Image.fromarray(labels)
        picture.putpalette(palette.T.ravel().tolist())
        np.testing.assert_array_equal(reread(picture), labels)


def test_no_data_is_unmarked(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.int16([-9999, 1, 2])[MARKS], extratags=[(42113, "s", 0, "-9999")])
    np.testing.assert_array_equal(read_scribbles(tmp_path / "a.tif"), MARKS)


STACK = np.stack([MARKS, 0 * MARKS, MARKS * 100])


def save_nifti(path, values):
    nibabel.save(nibabel.Nifti1Image(values, np.eye(4)), path)


@pytest.mark.parametrize(
    ("name", "save", "image", "expected"),
    [
        ("a.npy", lambda path: np.save(path, MARKS[..., None]), PHOTO, MARKS),
        ("a.npy", lambda path: np.save(path, MARKS[None, None, None]), PHOTO, MARKS),
        ("a.npy", lambda path: np.save(path, STACK[..., None]), STACK, STACK),
        ("a.npy", lambda path: np.save(path, MARKS), MARKS[None], MARKS[None]),
        ("a.nii", lambda path: save_nifti(path, MARKS[..., None]), PHOTO, MARKS),
        ("a.tif", lambda path: tifffile.imwrite(path, STACK, imagej=True), STACK, STACK),
        ("a.tif", lambda path: tifffile.imwrite(path, STACK, photometric="rgb", planarconfig=2), STACK, STACK),
        ("a.tif", lambda path: tifffile.imwrite(path, STACK, imagej=True, metadata={"axes": "TYX"}), STACK, STACK),
        ("a.tif", lambda path: tifffile.imwrite(path, STACK // 100 * 7, imagej=True), PHOTO, MARKS * 7),
        (
            "a.nii",
            lambda path: save_nifti(path, STACK[..., None] * np.uint8([1, 0, 1])),
            np.ones((3, *SHAPE, 3)),
            STACK,
        ),
    ],
)
def test_marks_are_read_with_the_images_axes(tmp_path, name, save, image, expected):
    save(tmp_path / name)
    np.testing.assert_array_equal(read_scribbles(tmp_path / name, image), expected, strict=True)


@pytest.mark.parametrize(
    ("channels", "cause"),
    [
        ([MARKS, 2 * MARKS], "different labels"),
        ([MARKS == 1, MARKS == 2], "a channel for each"),
        ([MARKS] * 5, "5 chan"),
    ],
)
def test_marks_that_differ_by_channel_are_refused(tmp_path, channels, cause):
    tifffile.imwrite(tmp_path / "a.tif", np.uint8(channels), imagej=True)
    with pytest.raises(ValueError, match=rf"a\.tif.*{cause}"):
        read_scribbles(tmp_path / "a.tif", PHOTO[..., :2])
