export const BUTTONS = {
  brush: ["Brush (B)", "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4"],
  eraser: ["Eraser (E)", "M20 20H8l-5-5L14 4l7 7-9 9M8 10l7 7"],
  box: ["Box (X): drag around the object, or click to remove its box", "M4 9V5h4M16 5h4v4M20 15v4h-4M8 19H4v-4M11 5h2M11 19h2"],
  pan: ["Pan (H, or hold Space)", "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3"],
  undo: ["Undo (Ctrl+Z)", "M8 5L4 9l4 4M4 9h10a5 5 0 010 10h-4"],
  redo: ["Redo (Ctrl+Shift+Z)", "M16 5l4 4-4 4M20 9H10a5 5 0 000 10h4"],
  zoomOut: ["Zoom out (-)", "M17 10a7 7 0 11-14 0 7 7 0 0114 0M15 15l6 6M7 10h6"],
  zoomIn: ["Zoom in (+, or Ctrl+wheel)", "M17 10a7 7 0 11-14 0 7 7 0 0114 0M15 15l6 6M7 10h6M10 7v6"],
  fit: ["Fit the image (F)", "M3 4h18v16H3zM3 17l6-6 5 5 2-2 5 5M16 8v.5"],
  fullScreen: ["Full screen", "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6"],
  add: ["New label (N)", "M12 5v14M5 12h14"],
  rename: ["Rename the label (R)", "M4 7V5h11v2M9.5 5v14M7 19h5M19 10v9M17 10h4M17 19h4"],
  lock: ["Lock or unlock the label (L): no pixel joins or leaves it", "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3"],
};
export const KEYS = {
  b: "brush", e: "eraser", x: "box", h: "pan", n: "add", r: "rename", l: "lock", f: "fit", v: "peek",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", "[": "thinner", "]": "thicker",
  arrowup: "nextSlice", arrowright: "nextSlice", arrowdown: "previousSlice", arrowleft: "previousSlice",
};

const buttons = (...names) => names.map((name) => {
  const [title, icon] = BUTTONS[name];
  return `<button type="button" name="${name}" title="${title}" aria-label="${title}">
    <svg viewBox="0 0 24 24"><path d="${icon}"/></svg></button>`;
}).join("");

// Constants only: whatever a user wrote goes in through textContent.
export const TEMPLATE = `
  <div class="fastseg-bar">
    <span class="fastseg-group">${buttons("brush", "eraser", "box", "pan")}</span>
    <label>Size <input name="size" type="range" min="1" max="80" value="10"></label>
    <span class="fastseg-group">${buttons("undo", "redo")}</span>
    <label class="fastseg-push">Opacity <input name="opacity" type="range" min="0" max="100" value="40"></label>
    <span class="fastseg-group">${buttons("zoomOut", "zoomIn", "fit", "fullScreen")}</span>
  </div>
  <div class="fastseg-bar">
    <span class="fastseg-labels" data-part="labels"></span>
    <input name="name" type="text" aria-label="Label name" hidden>
    <span class="fastseg-group">${buttons("add", "rename", "lock")}</span>
  </div>
  <div class="fastseg-stage" data-part="stage">
    <canvas data-part="picture"></canvas>
    <canvas data-part="overlay"></canvas>
    <svg data-part="guides"><g data-part="boxes"></g><polyline data-part="ink"/></svg>
  </div>
  <div class="fastseg-bar" data-part="slices">
    <label>Axis <select name="axis"><option>0</option><option>1</option><option>2</option></select></label>
    <label class="fastseg-wide">Slice <input name="slice" type="range" min="0"><output name="sliceNumber"></output></label>
  </div>
  <div class="fastseg-bar">
    <label data-part="channels">Channel <select name="channel"></select></label>
    <label>Window <input name="windowSlider" type="range" min="-4" max="4" step="any" aria-label="Window">
      <input name="window" type="number" min="0" step="any" aria-label="Window value"></label>
    <label>Level <input name="levelSlider" type="range" min="-1" max="1" step="any" aria-label="Level">
      <input name="level" type="number" step="any" aria-label="Level value"></label>
    <button type="button" name="auto" title="Automatic contrast">Auto</button>
    <span class="fastseg-status fastseg-push" data-part="status"></span>
  </div>
  <div class="fastseg-error" data-part="error" role="alert"></div>`;
