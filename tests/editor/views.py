"""The browser's part, for driving Python with the messages that it sends."""

import numpy as np


class View:
    """Holds the samples that a browser would, from the replies alone. It talks to a widget, or to a function."""

    def __init__(self, editor, ranges=((0, 60, 1), (0, 80, 1)), plane=0, index=0, name="view", **more):
        self.answer = editor if callable(editor) else lambda request: through_widget(editor, request)
        window = {"ranges": ranges, "plane": plane, "index": index, "channel": 0, "contrast": None}
        self.request = {"view": name, "serial": 0, "window": window, **more}
        self.planes = np.zeros((2, *(len(range(*each)) for each in ranges)), np.uint32)
        self.send(whole=True)

    def send(self, *edits, whole=False, hover=None, again=False):
        self.request["serial"] += not again
        reply, self.buffers = self.answer({**self.request, "edits": edits, "whole": whole, "hover": hover})
        if "rectangle" in reply:
            for plane, name in zip(self.planes, ("labels", "marks"), strict=True):
                self.unpack(name, reply["rectangle"], plane)
        return reply

    def unpack(self, name, rectangle, plane):
        top, left, bottom, right = rectangle
        lengths, values = np.frombuffer(self.buffers[name], "<u4").reshape(-1, 2).T
        plane[top:bottom, left:right] = values.repeat(lengths).reshape(bottom - top, right - left)
        return plane


def through_widget(editor, request):
    sent = []
    editor.send = lambda message, buffers=(): sent.append((message, buffers))
    editor._handle_custom_msg(request | {"padding": 0}, [])
    [(reply, buffers)] = [each for each in sent if "serial" in each[0]]
    return reply, dict(zip(reply["buffers"], buffers, strict=False))


def stroke(label, *points, extend=False, plane=0, index=0, plain=False):
    settings = {"label": label, "radius": 2, "extend": extend, "plane": plane, "index": index, "plain": plain}
    return {"kind": "stroke", "points": points, **settings}


def box(label, *corners, plane=0, index=0):
    return {"kind": "box", "label": label, "corners": corners, "plane": plane, "index": index}


def name(label, text):
    return {"kind": "name", "label": label, "name": text}


def delete(label):
    return {"kind": "delete", "label": label}


UNDO, REDO = {"kind": "undo"}, {"kind": "redo"}

IMAGE = np.random.default_rng(0).integers(0, 20, (60, 80, 3), np.uint8)
IMAGE[15:45, 10:35] += np.uint8([200, 0, 0])
IMAGE[20:40, 50:70] += np.uint8([0, 0, 200])
