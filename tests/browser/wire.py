"""A relay on loopback between the browser and a test's own server, which the test can cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Wire:
    def __init__(self, address):
        self._port = urlsplit(address).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = address.replace(f":{self._port}", f":{self._listener.getsockname()[1]}")
        self._ends = []
        self._is_cut = False
        self.loses = set()  # of "requests" and "replies"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._ends.append(self._listener)
        self.cut()

    def cut(self):
        self._is_cut = True
        while self._ends:
            with suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.loses, self._is_cut = set(), False

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._ends += near, far
                for way in ((near, far, "requests"), (far, near, "replies")):
                    threading.Thread(target=self._pass_on, args=way, daemon=True).start()

    def _pass_on(self, source, target, kind):
        with suppress(OSError):
            while data := source.recv(2**16):
                if kind not in self.loses:
                    target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def draw_through_an_outage(opened, wire, lost, points):
    """Drag along four points. From the second, the `lost` messages vanish; from the third, the line is dead."""
    mouse = opened.page.mouse
    mouse.move(*points[0])
    mouse.down()
    mouse.move(*points[1], steps=3)
    opened.settle()
    wire.loses = {lost}
    mouse.move(*points[2], steps=3)
    opened.editor.get_by_text("Waiting for").wait_for()
    wire.cut()
    mouse.move(*points[3], steps=3)
    mouse.up()
