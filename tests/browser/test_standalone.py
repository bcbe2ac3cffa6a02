"""`fastseg edit` as a real process, with a real browser."""

import http.client
import subprocess
import sys
import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from .drawing import DISC, IMAGE, IN_DISC, IN_SQUARE, ON_GROUND, SHAPE, SQUARE, assert_stroke, draw, iou, on_screen
from .standalone import editor_page, running_editor
from .wire import Wire, draw_through_an_outage

GROUND = 65535
MOST_LOST_SECONDS = 2
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for stem in "abcde":
        Image.fromarray(IMAGE).save(tmp_path / "photos" / f"{stem}.png")
    return tmp_path / "photos"


def saved(photos, member="scribbles"):
    with np.load(photos.with_name("photos-fastseg") / "a.npz") as archive:
        return archive[member]


def stop(server, opened):
    opened.settle()
    server.terminate()
    assert server.wait() == 0


def turn_page(opened, key="PageDown"):
    title = opened.page.title()
    opened.page.keyboard.press(key)
    opened.page.wait_for_function("(title) => document.title !== title", arg=title)
    opened.settle()


def test_with_no_argument_it_fills_the_window_with_the_demo_photo(browser, tmp_path):
    with running_editor(cwd=tmp_path) as (_, address), editor_page(browser, address) as opened:
        assert opened.editor.bounding_box() == {"x": 0, "y": 0, **opened.page.viewport_size}
        assert str(tmp_path / "fastseg-demo") in opened.part("saved").inner_text()
        draw(opened, [(60, 215), (200, 290)], shape=(400, 600))
        [[red, green, _, alpha]] = on_screen(opened, "overlay", [(150, 320)], (400, 600))
        assert alpha and green > red  # on an orange photo


def test_five_photos_are_labelled_exported_and_read_by_pycocotools(browser, photos):
    with running_editor(photos) as (_, address), editor_page(browser, address) as opened:
        opened.page.keyboard.type("rdisc\nnsquare\n")
        for page in range(5):
            draw(opened, IN_DISC, key="1")
            draw(opened, IN_SQUARE, key="2")
            opened.page.keyboard.press("d")
            if page < 4:
                turn_page(opened)
        opened.editor.get_by_text("5 of 5, 5 done").wait_for()
        for button, notice in [
            ("saveLabels", "e.png"),
            ("saveCutout", "cutouts"),
            ("export", "5 images, 10 instances"),
        ]:
            opened.control(button).click()
            opened.part("notice").get_by_text(notice).wait_for()
        turn_page(opened, "PageUp")
        assert on_screen(opened, "overlay", [(120, 150), (145, 215)])[:, 3].all()
    coco = COCO(photos.with_name("photos-fastseg") / "coco/annotations/instances_default.json")
    assert len(coco.imgs) == 5 and len(coco.anns) == 10
    for found in coco.anns.values():
        truth = {"disc": DISC, "square": SQUARE}[coco.cats[found["category_id"]]["name"]]
        assert iou(coco.annToMask(found) > 0, truth) > 0.95


def test_a_killed_server_loses_no_more_than_two_seconds_of_a_drag(browser, photos):
    with running_editor(photos) as (server, address), editor_page(browser, address) as opened:
        turn_page(opened)
        draw(opened, IN_SQUARE)
        to_page, mouse = opened.to_page(SHAPE), opened.page.mouse
        mouse.move(*to_page(120, 110))
        mouse.down()
        deadline = time.monotonic() + MOST_LOST_SECONDS
        while time.monotonic() < deadline:
            mouse.move(*to_page(120, 110 + 9 * np.sin(9 * time.monotonic())))
        server.kill()
        opened.editor.get_by_text("start it again").wait_for()
    with running_editor(photos) as (_, address), editor_page(browser, address) as opened:
        assert opened.page.title().startswith("b.png")
        assert on_screen(opened, "overlay", [(120, 150), (145, 215), (20, 20)])[:, 3].tolist() == [102, 102, 0]


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.parametrize("lost", ["requests", "replies"])
def test_a_dropped_connection_loses_nothing(browser, photos, lost, reloads):
    points = [*IN_DISC, (90, 120)]
    with (
        running_editor(photos) as (server, address),
        Wire(address) as wire,
        editor_page(browser, wire.address) as opened,
    ):
        draw_through_an_outage(opened, wire, lost, [opened.to_page(SHAPE)(*point) for point in points])
        opened.editor.get_by_text("No connection").wait_for()
        draw(opened, ON_GROUND, button="right")
        if reloads:
            here = opened.page.url
            opened.page.goto("about:blank")
            wire.restore()
            opened.page.goto(here)
        wire.restore()
        assert on_screen(opened, "overlay", [(120, 150)])[0, 3] == 102
        assert opened.part("connection").text_content() == ""
        stop(server, opened)
        assert_stroke(opened, saved(photos) == 1, points)
        assert_stroke(opened, saved(photos) == GROUND, ON_GROUND)


def test_a_reload_keeps_the_image_and_its_history_and_a_second_window_follows(browser, photos):
    with running_editor(photos) as (_, address), editor_page(browser, address) as opened:
        turn_page(opened)
        draw(opened, IN_DISC)
        opened.page.reload()
        assert on_screen(opened, "overlay", [(120, 150)])[0, 3] == 102
        with editor_page(browser, address) as second:
            second.control("undo").click()
            opened.editor.locator("[name=redo]:enabled").wait_for()
        assert on_screen(opened, "overlay", [(120, 150)])[0, 3] == 0


def test_a_pens_eraser_end_erases(browser, photos):
    # Chromium's protocol has a pen but not that button, so the page is told that the pen's press was with it.
    as_eraser = """addEventListener("pointerdown", (event) => {
      if (event.pointerType === "pen") Object.defineProperties(event, { button: { value: 5 }, buttons: { value: 32 } });
    }, true)"""
    with running_editor(photos) as (server, address), editor_page(browser, address) as opened:
        draw(opened, [(120, 80), (120, 140)])
        opened.page.evaluate(as_eraser)
        devtools = opened.page.context.new_cdp_session(opened.page)
        for kind, row in [("mousePressed", 100), ("mouseMoved", 140), ("mouseReleased", 140)]:
            x, y = opened.to_page(SHAPE)(row, 110)
            devtools.send(
                "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "pointerType": "pen", "button": "left"}
            )
        assert opened.control("brush").get_attribute("aria-pressed") == "true"
        stop(server, opened)
    assert saved(photos)[[120, 120, 120, 105], [90, 110, 130, 110]].tolist() == [1, 0, 1, 0]


def test_file_and_label_names_stay_text(browser, photos):
    markup = "<img src=x onerror=alert(1)>{style}"
    (photos / "a.png").rename(photos / f"{markup}.png")
    with running_editor(photos, "--names", f"1={markup}") as (_, address), editor_page(browser, address) as opened:
        opened.control("saveLabels").click()
        opened.part("notice").get_by_text(markup).wait_for()
        assert opened.control("image").locator("option").first.inner_text() == f"{markup}.png"
        assert opened.chips.first.inner_text() == markup
        assert opened.page.locator("img").count() == 0


def test_only_a_local_request_with_the_token_is_answered(photos):
    with running_editor(photos) as (_, address):
        port, token = urlsplit(address).port, urlsplit(address).query

        def status(path, headers=()):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", path, headers=dict(headers))
            with connection.sock:
                return connection.getresponse().status

        assert urlsplit(address).hostname == "127.0.0.1"
        for path, headers, welcome in [("/", {}, 200), ("/socket", HANDSHAKE, 101)]:
            assert status(f"{path}?{token}", headers | {"Origin": f"http://127.0.0.1:{port}"}) == welcome
            for query in (
                "",
                "?token=",
                "?token=%ff",
                f"?{token}x",
                "?ticket=",
                f"?{token.replace('token', 'ticket')}",
            ):
                assert status(path + query, headers) == 403
            for foreign in [
                {"Host": f"other.invalid:{port}"},
                {"Host": "other.invalid", "Origin": "http://other.invalid"},
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": "null"},
            ]:
                assert status(f"{path}?{token}", headers | foreign) == 403
        for path in ("/a.png", "/../photos/a.png", str(photos / "a.png"), "/static/a.png"):
            assert status(f"{path}?{token}") == 404


def test_the_browser_is_opened_with_a_ticket_that_works_once(browser, photos, monkeypatch):
    note = photos.with_name("address")
    monkeypatch.setenv("BROWSER", f"""{sys.executable} -c "open('{note}', 'w').write('%s')" """)
    with subprocess.Popen([sys.executable, "-m", "fastseg", "edit", photos]) as server:
        try:
            while server.poll() is None and not (note.exists() and note.read_text()):
                time.sleep(0.05)
            assert "token" not in note.read_text()
            with editor_page(browser, note.read_text()) as opened:
                assert opened.page.title().startswith("a.png")
                assert opened.page.goto(note.read_text()).status == 403
        finally:
            server.terminate()


def test_a_second_server_for_the_same_work_is_refused(photos):
    with running_editor(photos):
        second = subprocess.run([sys.executable, "-m", "fastseg", "edit", photos], capture_output=True, text=True)
    assert second.returncode == 1 and "another fastseg edit" in second.stderr
