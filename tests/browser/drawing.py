"""A picture to draw on, ways to draw, and ways to see what came of it."""

import itertools

import numpy as np

SHAPE = (240, 320)
ROWS, COLUMNS = np.indices(SHAPE)
DISC = np.hypot(ROWS - 120, COLUMNS - 110) < 50
SQUARE = (abs(ROWS - 120) < 35) & (abs(COLUMNS - 240) < 35)
IMAGE = np.select([DISC[..., None], SQUARE[..., None]], [(230, 60, 40), (40, 90, 230)], (60, 110, 60))
IMAGE = (IMAGE + np.random.default_rng(0).integers(0, 12, IMAGE.shape)).astype(np.uint8)
IN_DISC = [(100, 90), (140, 110), (105, 135)]
IN_SQUARE = [(105, 230), (135, 250)]
ON_GROUND = [(20, 20), (25, 300)]
BRUSH_SCREEN_RADIUS = 5


def show(notebook, image=IMAGE, arguments="", then=""):
    np.save(notebook.folder / "image.npy", image)
    call = f"fastseg.edit(numpy.load('image.npy'), {arguments})"
    notebook.show(f"import fastseg, numpy\neditor = {call}\n{then}\neditor")
    notebook.editor.focus()


def draw(opened, points, key=None, shape=SHAPE, zoom=1, **how):
    if key:
        opened.page.keyboard.press(key)
    to_page = opened.to_page(shape, zoom)
    opened.drag([to_page(*point) for point in points], **how)


def distance_to(points, shape=SHAPE):
    pixels = np.moveaxis(np.indices(shape), 0, -1)
    distances = []
    for start, end in itertools.pairwise(np.array(points, float)):
        along = np.clip((pixels - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        distances.append(np.linalg.norm(pixels - start - along[..., None] * (end - start), axis=-1))
    return np.min(distances, axis=0)


def assert_stroke(opened, marked, points, zoom=1):
    to_page = opened.to_page(marked.shape, zoom)
    radius = BRUSH_SCREEN_RADIUS / (to_page(0, 1)[0] - to_page(0, 0)[0])
    distance = distance_to(points, marked.shape)
    assert marked[distance < radius - 0.3].all()
    assert not marked[distance > radius + 0.8].any()


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def on_screen(opened, layer, points, shape=SHAPE, zoom=1):
    """The RGBA that a canvas holds at each (row, col) of the image."""
    to_page, box = opened.to_page(shape, zoom), opened.stage.bounding_box()
    opened.settle()
    read = "(canvas, all) => all.map((at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data])"
    offsets = [(int(x - box["x"]), int(y - box["y"])) for x, y in itertools.starmap(to_page, points)]
    return np.array(opened.editor.locator(f"[data-part={layer}]").evaluate(read, offsets))


def overlay_of(editor):
    return editor.locator("[data-part=overlay]").evaluate("(canvas) => canvas.toDataURL()")


def dispatch(opened, method, **parameters):
    devtools = opened.page.context.new_cdp_session(opened.page)
    try:
        for event in parameters.pop("events"):
            devtools.send(method, parameters | event)
    finally:
        devtools.detach()


def touch(opened, *moments):
    """Each moment holds the (row, col) of every finger."""
    to_page = opened.to_page(SHAPE)
    events = [
        {
            "type": "touchMove" if index else "touchStart",
            "touchPoints": [dict(zip("xy", to_page(*finger), strict=True)) for finger in fingers],
        }
        for index, fingers in enumerate(moments)
    ]
    dispatch(opened, "Input.dispatchTouchEvent", events=[*events, {"type": "touchEnd", "touchPoints": []}])


def chip_color(opened, name):
    color = opened.chips.get_by_text(name).evaluate("(chip) => chip.style.getPropertyValue('--color')")
    return [int(part) for part in color[4:-1].split(",")]
