export const BUTTONS = {
  brush: ["Brush (B): mark an object. The right button marks the background", "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4"],
  plain: ["Plain brush (P): these pixels, and no others", "M20 4L10 14M10 14c-4-2-5 3-7 6 5 0 10-2 7-6M20 4l-7 11"],
  eraser: ["Eraser (E)", "M20 20H8l-5-5L14 4l7 7-9 9M8 10l7 7"],
  box: ["Box (X): drag around the object, or click to remove its box", "M4 9V5h4M16 5h4v4M20 15v4h-4M8 19H4v-4M11 5h2M11 19h2"],
  pan: ["Pan (H, or hold Space)", "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3"],
  undo: ["Undo (Ctrl+Z)", "M8 5L4 9l4 4M4 9h10a5 5 0 010 10h-4"],
  redo: ["Redo (Ctrl+Shift+Z)", "M16 5l4 4-4 4M20 9H10a5 5 0 000 10h4"],
  resolve: ["Solve afresh from all marks (S)", "M20 12a8 8 0 11-2.5-5.8M20 3v4.5h-4.5"],
  zoomOut: ["Zoom out (-)", "M17 10a7 7 0 11-14 0 7 7 0 0114 0M15 15l6 6M7 10h6"],
  zoomIn: ["Zoom in (+, or Ctrl+wheel)", "M17 10a7 7 0 11-14 0 7 7 0 0114 0M15 15l6 6M7 10h6M10 7v6"],
  fit: ["Fit the image (F)", "M3 4h18v16H3zM3 17l6-6 5 5 2-2 5 5M16 8v.5"],
  fullScreen: ["Full screen", "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6"],
  add: ["New label (N)", "M12 5v14M5 12h14"],
  rename: ["Rename the label (R)", "M4 7V5h11v2M9.5 5v14M7 19h5M19 10v9M17 10h4M17 19h4"],
  lock: ["Lock or unlock the label (L): no pixel joins or leaves it", "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3"],
  delete: ["Delete the label (Delete)", "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5"],
  lockSlice: ["Lock or unlock this slice", "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3"],
};

export const TOOLS = ["brush", "plain", "eraser", "box", "pan"];

const buttons = (...names) => names.map((name) => {
  const [title, icon] = BUTTONS[name];
  return `<button type="button" name="${name}" title="${title}" aria-label="${title}">
    <svg viewBox="0 0 24 24"><path d="${icon}"/></svg></button>`;
}).join("");

// Constants only: whatever a user wrote goes in through textContent.
export const TEMPLATE = `
  <div class="fastseg-bar">
    <span class="fastseg-group">${buttons(...TOOLS)}</span>
    <label>Size <input name="size" type="range" min="1" max="80" value="10"></label>
    <span class="fastseg-group">${buttons("undo", "redo", "resolve")}</span>
    <label class="fastseg-push">Opacity <input name="opacity" type="range" min="0" max="100" value="40"></label>
    <span class="fastseg-group">
      ${buttons("zoomOut")}<output name="zoom" aria-label="Zoom"></output>${buttons("zoomIn", "fit", "fullScreen")}
    </span>
  </div>
  <div class="fastseg-bar">
    <span class="fastseg-labels" data-part="labels"></span>
    <input name="name" type="text" aria-label="Label name" hidden>
    <span class="fastseg-group">${buttons("add", "rename", "lock", "delete")}</span>
    <span class="fastseg-group fastseg-modes fastseg-push">
      <button type="button" name="thisObject" title="A stroke picks the object under it (A switches)">This object</button>
      <button type="button" name="allAlike" title="A stroke finds all that looks like it (A switches)">All alike</button>
    </span>
  </div>
  <div class="fastseg-stage" data-part="stage">
    <canvas data-part="picture"></canvas>
    <canvas data-part="overlay"></canvas>
    <canvas data-part="preview" hidden></canvas>
    <svg data-part="guides"><g data-part="boxes"></g><g data-part="ink"></g></svg>
    <div class="fastseg-sides" data-part="sides"><span></span><span></span><span></span><span></span></div>
  </div>
  <div class="fastseg-messages"><div>
    <p data-part="notice" role="status"></p>
    <p class="fastseg-error" data-part="error" role="alert"></p>
    <p class="fastseg-error" data-part="unsaved" role="alert"></p>
    <p class="fastseg-error" data-part="connection" role="alert"></p>
  </div></div>
  <div class="fastseg-bar" data-part="slices" hidden>
    <label>Axis <select name="axis"></select></label>
    <label class="fastseg-wide">Slice <input name="slice" type="range" min="0"><output name="sliceNumber"></output></label>
    <span class="fastseg-group">${buttons("lockSlice")}</span>
  </div>
  <div class="fastseg-bar">
    <label data-part="channels" hidden>Channel <select name="channel"></select></label>
    <label>Window <input name="windowSlider" type="range" min="-4" max="4" step="any" aria-label="Window">
      <input name="window" type="number" min="0" step="any" aria-label="Window value"></label>
    <label>Level <input name="levelSlider" type="range" min="-1" max="1" step="any" aria-label="Level">
      <input name="level" type="number" step="any" aria-label="Level value"></label>
    <button type="button" name="auto" title="Automatic contrast">Auto</button>
  </div>
  <div class="fastseg-status"><span data-part="saved"></span><span data-part="status"></span></div>`;

/** The elements that have a name or a data-part, by that. */
export function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[name], [data-part]")].map((part) => [part.name ?? part.dataset.part, part]));
}
