// The browser's half of the editor. It holds only what is on screen; Python holds the truth.

import { Brushes } from "./brushes.js";
import { Contrast } from "./contrast.js";
import { Guides } from "./guides.js";
import { Keys } from "./keys.js";
import { Link } from "./link.js";
import { clamp, pair, sameJson } from "./pairs.js";
import { Pointers } from "./pointers.js";
import { Screen } from "./screen.js";
import { Slices } from "./slices.js";
import { Status } from "./status.js";
import { BUTTONS, TEMPLATE, TOOLS, partsOf } from "./template.js";
import { ZOOM_STEP } from "./viewport.js";

const HOVER_AFTER_MS = 50; // A pointer that only passes by asks for nothing, and so keeps no click waiting.
const ERASER_INK = [255, 255, 255];

export class Editor {
  constructor(root, transport) {
    Object.assign(this, { root, transport, boxes: [] });
    Object.assign(root, { className: "fastseg", tabIndex: 0, innerHTML: TEMPLATE });
    const parts = (this.parts = partsOf(root));
    this.status = new Status(parts);
    this.screen = new Screen(parts);
    this.guides = new Guides(parts);
    this.brushes = new Brushes(this);
    this.pointers = new Pointers(this, parts.stage);
    this.keys = new Keys(this);
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(parts.stage);
    this.bindControls();
    this.chooseTool("brush");
  }

  /** Starts on the image that Python knows by this key. */
  open(key) {
    this.link?.close();
    this.slices = this.timing = null;
    this.screen.clear();
    this.status.clear();
    this.link = new Link(this.transport, key, this);
    this.link.start();
  }

  close() {
    this.observer.disconnect();
    this.link.close();
  }

  get viewport() {
    return this.slices.plane.viewport;
  }

  get radius() {
    return Math.max(this.parts.size.valueAsNumber / 2 / this.viewport.zoom, 0.5);
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  bindControls() {
    const { parts, root, brushes } = this;
    const resizeBrush = (steps) => {
      parts.size.stepUp(steps);
      this.showCursor();
    };
    const onImage = {
      undo: () => this.edit({ kind: "undo" }),
      redo: () => this.edit({ kind: "redo" }),
      resolve: () => this.edit({ kind: "resolve" }),
      thisObject: () => this.switchMode(false),
      allAlike: () => this.switchMode(true),
      switchMode: () => this.switchMode(parts.allAlike.ariaPressed !== "true"),
      add: () => brushes.add(),
      rename: () => brushes.startNaming(),
      background: () => brushes.choose(brushes.background),
      lock: () => this.edit({ kind: "lock", label: brushes.label }),
      delete: () => this.edit({ kind: "delete", label: brushes.label }),
      lockSlice: () => this.edit({ kind: "lockSlice", ...this.slices.place }),
      nextSlice: () => this.slices.step(1),
      previousSlice: () => this.slices.step(-1),
      zoomIn: () => this.navigate((viewport) => viewport.zoomBy(ZOOM_STEP)),
      zoomOut: () => this.navigate((viewport) => viewport.zoomBy(1 / ZOOM_STEP)),
      fit: () => this.navigate((viewport) => viewport.fit()),
    };
    this.actions = {
      fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
      peek: () => root.classList.add("fastseg-peeking"),
      hold: () => this.holdSpace(true),
      thinner: () => resizeBrush(-2),
      thicker: () => resizeBrush(2),
    };
    for (const [name, action] of Object.entries(onImage)) this.actions[name] = () => this.slices && action();
    for (const tool of TOOLS) this.actions[tool] = () => this.chooseTool(tool);
    for (const name of [...Object.keys(BUTTONS), "thisObject", "allAlike"]) this.bindButton(parts[name], name);
    parts.size.oninput = () => this.showCursor();
    parts.opacity.oninput = () => this.recolor();
  }

  bindButton(button, action) {
    button.onclick = () => {
      this.focus(); // A button that gets disabled would take the shortcuts with it.
      this.actions[action]();
    };
  }

  letGo() {
    this.root.classList.remove("fastseg-peeking");
    this.holdSpace(false);
  }

  holdSpace(held) {
    this.spaceHeld = held;
    this.showCursor();
  }

  chooseTool(tool) {
    this.tool = tool;
    for (const name of TOOLS) this.parts[name].ariaPressed = name === tool;
    this.showCursor();
  }

  switchMode(alike) {
    this.showMode(alike);
    this.edit({ kind: "alike", alike });
  }

  showMode(alike) {
    this.parts.thisObject.ariaPressed = !alike;
    this.parts.allAlike.ariaPressed = alike;
  }

  /** Whoever picks a label means to draw with it. */
  takeUpBrush() {
    this.chooseTool(["eraser", "pan"].includes(this.tool) ? "brush" : this.tool);
  }

  resize() {
    const { width, height } = this.parts.stage.getBoundingClientRect();
    if (!width || !height || !this.slices) return; // Scrolled out of a long notebook, or in a hidden tab.
    this.screen.painter.resize([height, width]);
    this.navigate((viewport) => viewport.resize([height, width]));
  }

  navigate(change) {
    change(this.viewport);
    this.parts.zoom.value = `${Math.round(100 * this.viewport.zoom)}%`;
    this.screen.repaint(this.viewport);
    this.showBoxes();
    this.showCursor();
    this.link.flush();
  }

  /** Null until Python has described the image, and the stage has a size. */
  wantedWindow() {
    if (!this.slices || !this.viewport.zoom) return null;
    const ranges = this.viewport.visibleRanges(this.screen.painter.density);
    return { ...this.slices.place, ranges, channel: this.parts.channel.selectedIndex, contrast: this.contrast.range };
  }

  /** Python counts from the middle of a pixel, the viewport from its corner. */
  toPixels(point) {
    return this.viewport.toImage(point).map((at) => at - 0.5);
  }

  edit(edit, time) {
    this.hover(null);
    this.link.edit(edit, time);
  }

  stroke(drag, points, time) {
    const extend = "settings" in drag;
    drag.settings ??= { label: drag.label, radius: this.radius, plain: drag.tool === "plain", ...this.slices.place };
    this.edit({ kind: "stroke", points: points.map((point) => this.toPixels(point)), extend, ...drag.settings }, time);
    this.showInk();
  }

  setBox(label, corners) {
    this.edit({ kind: "box", label, corners: corners.map((corner) => this.toPixels(corner)), ...this.slices.place });
  }

  /** Previews a click at this point of the stage, or with null nothing. */
  hover(point) {
    clearTimeout(this.hoverTimer);
    const isWanted = point && this.tool === "brush" && !this.spaceHeld && this.screen.frame && this.viewport.holds(point);
    this.hovering = isWanted ? { point: this.toPixels(point), label: this.brushes.label, radius: this.radius } : null;
    if (isWanted) {
      this.hoverTimer = setTimeout(() => this.link.preview(this.hovering), HOVER_AFTER_MS);
    } else {
      if (this.link) this.link.hover = null;
      this.screen.painter.hidePreview();
    }
  }

  showReply({ window, edits, hover, oldest, newest }, reply, buffers) {
    const { parts, status } = this;
    if (edits.length || reply.error) status.showOutcome(reply);
    if (reply.edited && oldest) this.timing = `Updated in ${Math.round(performance.now() - oldest)} ms`;
    status.show(this.timing ?? (reply.state ? "Draw on an object" : ""));
    if (!reply.state) return;
    parts.undo.disabled = !reply.state.can_undo;
    parts.redo.disabled = !reply.state.can_redo;
    this.showMode(reply.state.alike);
    this.brushes.show(reply.state);
    if (reply.image && !this.slices) this.showImage(reply.image);
    if (!reply.slice || window.plane !== this.slices.place.plane) return;

    this.screen.update(this.viewport, window, reply, buffers);
    if (buffers.picture) this.contrast.show(reply.automatic_contrast);
    if (hover && hover.label === this.hovering?.label) {
      this.screen.showPreview(this.viewport, reply.previewed, buffers.preview, this.brushes.chosen.color);
    }
    parts.lockSlice.ariaPressed = reply.slice.is_locked;
    this.boxes = reply.slice.boxes;
    this.showBoxes();
    this.showInk();
    // For timing from outside: every pointer event up to `through` is now on the canvas.
    this.root.dispatchEvent(new CustomEvent("fastseg-update", { detail: { through: newest } }));
  }

  showImage(image) {
    this.contrast = new Contrast(this.parts, image.channels, () => this.link.flush());
    this.boxes = [];
    this.slices = new Slices(this.parts, image, (isTurned) => {
      this.hover(null);
      if (!isTurned) return this.link.flush();
      this.screen.clear();
      this.boxes = [];
      this.link.shown = undefined;
      this.resize();
    });
    this.resize();
  }

  recolor() {
    this.screen.painter.setColors(this.brushes.all, this.parts.opacity.valueAsNumber / 100);
    if (this.slices) this.screen.repaint(this.viewport);
  }

  /** With the one that is being dragged in place of its label's. */
  showBoxes() {
    const { viewport, pointers: { drag } } = this;
    let { boxes } = this;
    if (drag?.corners) {
      const [a, b] = drag.corners.map((corner) => viewport.toImage(corner));
      const rectangle = [a, b].flatMap((corner) => pair((i) => Math.round(clamp(corner[i], 0, viewport.shape[i]))));
      boxes = [...boxes.filter(({ label }) => label !== drag.label), { label: drag.label, rectangle }];
    }
    this.guides.showBoxes(viewport, boxes.map((box) => ({ ...box, color: this.inkOf(box.label) })));
  }

  /** Shows strokes ahead of a slow Python, until it has caught up. */
  showInk(isSlow = false) {
    if (!this.slices || !(isSlow || this.guides.isInking)) return;
    const isHere = ({ kind, plane, index }) => kind === "stroke" && sameJson({ plane, index }, this.slices.place);
    const strokes = this.link.unanswered.filter(isHere);
    this.guides.showInk(this.viewport, strokes.map((stroke) => ({ ...stroke, color: this.inkOf(stroke.label) })));
  }

  inkOf(label) {
    return this.brushes.find(label)?.color ?? ERASER_INK;
  }

  showCursor() {
    this.hover(null);
    if (this.slices) this.guides.showCursor(this.viewport, this.spaceHeld ? "pan" : this.tool, this.radius);
  }
}
