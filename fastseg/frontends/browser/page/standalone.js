// The editor in a window of its own.

import { Album } from "./album.js";
import { Editor } from "./editor.js";
import { Socket } from "./socket.js";

const NO_CONNECTION = "No connection: new strokes wait here until it is back. "
  + "If fastseg edit has stopped, start it again, and go on at its new address.";

const token = new URLSearchParams(location.search).get("token");
const editor = new Editor(document.getElementById("editor"), {
  peer: "the server",
  ownsPage: true,
  send: (message) => socket.send({ ...message, image: album.index }),
});
const album = new Album(editor, token);
const socket = new Socket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`, {
  opened() {
    editor.status.showConnection("");
    editor.link?.retry();
  },
  closed: () => editor.status.showConnection(NO_CONNECTION),
  received(message, buffers) {
    if (message.images) album.showImages(message.images);
    else if (message.progress) album.showProgress(message.progress);
    else if ((message.of ?? album.index) === album.index) editor.link.receive(message, buffers);
  },
});
editor.focus();
