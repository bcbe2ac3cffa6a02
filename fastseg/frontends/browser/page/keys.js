const KEYS = {
  b: "brush", p: "plain", e: "eraser", x: "box", h: "pan", s: "resolve", f: "fit", v: "peek", " ": "hold",
  n: "add", r: "rename", l: "lock", delete: "delete", 0: "background", a: "switchMode",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", "[": "thinner", "]": "thicker",
  arrowup: "nextSlice", arrowright: "nextSlice", arrowdown: "previousSlice", arrowleft: "previousSlice",
  pagedown: "next", pageup: "previous", d: "done",
};

/** Turns keys into the editor's actions, whichever of its controls was used last. */
export class Keys {
  constructor(editor) {
    this.editor = editor;
    const { root } = editor;
    root.addEventListener("pointerdown", () => (this.tabbedTo = null), true);
    root.addEventListener("keydown", (event) => this.press(event));
    root.addEventListener("keyup", (event) => this.release(event));
    root.addEventListener("focusout", (event) => root.contains(event.relatedTarget) || editor.letGo());
  }

  press(event) {
    const { editor } = this;
    const { ctrlKey, metaKey, shiftKey, altKey } = event;
    const key = event.key.toLowerCase();
    if (key === "enter" && (shiftKey || ctrlKey || metaKey || altKey)) return this.keepCellFromRunning(event);
    const command = (ctrlKey && !altKey) || metaKey; // AltGr, which types [ and ], reports Ctrl and Alt.
    const history = { z: shiftKey ? "redo" : "undo", y: "redo" }[key];
    if (command && !history) return;
    event.stopPropagation(); // The notebook would take plain letters as orders to cut or delete cells.
    if (this.isForControl(event.target, key)) return;
    const position = /^[1-9]$/.test(key) && !command && Number(key);
    const action = position ? () => editor.brushes.chooseAt(position - 1) : editor.actions[command ? history : KEYS[key]];
    if (!action) return;
    event.preventDefault();
    editor.focus();
    if (!editor.pointers.drag) action();
  }

  release({ key, target }) {
    if (key === "Tab") this.tabbedTo = target;
    if (key === " " || key.toLowerCase() === "v") this.editor.letGo();
  }

  /** A field takes what is typed. A slider, list or button keeps its keys only for someone who came to it by Tab. */
  isForControl(target, key) {
    if (target.type === "text" || target.type === "number") return target.type === "text" || key !== " ";
    return target === this.tabbedTo && target !== this.editor.root && /^arrow|^page|^ $/.test(key);
  }

  keepCellFromRunning(event) {
    event.preventDefault();
    event.stopPropagation();
    this.editor.status.showNotice(this.editor.transport.rerunHint ?? "");
  }
}
