// The editor as a Jupyter widget.

import { Editor } from "./editor.js";

// Jupyter's server leaves Nagle's algorithm on, so a small reply waits 40 ms for the browser's delayed
// acknowledgement of the "busy" message before it. A reply that fills a TCP segment is acknowledged at once.
const PADDING = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) ? 65536 : 3000;
const LATEST = `fastseg-latest-${location.pathname}`;
const LOST_AFTER_MS = 2500;
const GONE = "This editor is closed, or its kernel was restarted: run the cell again.";
const LOST = "An editor is still open in the kernel, but no cell shows it. Running its own cell again would start anew. "
  + "To get it back, show it here, or run its variable (such as editor) in a new cell.";

/** Shows the editor in `root`. Returns how to close it. */
function mount(model, root) {
  const sayGone = () => {
    editor.link.close();
    editor.status.showConnection(GONE);
    editor.status.show("");
    root.ariaBusy = false;
  };
  const editor = new Editor(root, {
    peer: "the kernel",
    rerunHint: "That would run this cell again and start anew. Click another cell first.",
    send(message) {
      try {
        model.send({ ...message, padding: PADDING });
      } catch {
        sayGone(); // JupyterLab has dropped the channel.
      }
    },
  });
  const remember = () => sessionStorage.setItem(LATEST, model.get("_key"));
  const receive = (reply, buffers) => editor.link.receive(reply, buffers);
  model.on("msg:custom", receive);
  for (const event of ["comm_live_update", "comm:close"]) model.on(event, sayGone);
  root.addEventListener("pointerdown", remember);
  remember();
  editor.open(model.get("_key"));
  return () => {
    model.off("msg:custom", receive);
    editor.close();
  };
}

/** A notebook that is reloaded before it is saved has no cell that shows the editor. This offers it in a panel. */
function offerLost(model) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const panel = element("div", { className: "fastseg fastseg-lost", role: "alert" });
  let unmount;
  const close = () => {
    unmount?.();
    panel.remove();
  };
  const text = element("p", { textContent: LOST });
  const show = element("button", { textContent: "Show the editor" });
  show.onclick = () => {
    const root = element("div");
    show.remove();
    text.replaceWith(root);
    panel.classList.add("fastseg-found");
    unmount = mount(model, root);
  };
  panel.append(text, show, element("button", { textContent: "Close", onclick: close }));
  document.body.append(panel);
  return close;
}

export default () => {
  let timer, closePanel;
  const stopOffering = () => {
    clearTimeout(timer);
    closePanel?.();
  };
  return {
    initialize({ model }) {
      const wasInUse = sessionStorage.getItem(LATEST) === model.get("_key");
      if (wasInUse) timer = setTimeout(() => (closePanel = offerLost(model)), LOST_AFTER_MS);
      return stopOffering;
    },
    render({ model, el }) {
      stopOffering();
      return mount(model, el.appendChild(document.createElement("div")));
    },
  };
};
