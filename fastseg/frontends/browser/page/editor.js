import { Contrast } from "./contrast.js";
import { Frame } from "./frame.js";
import { Link } from "./link.js";
import { Painter, cssColor } from "./painter.js";
import { clamp, pair, sameJson } from "./pairs.js";
import { Pointers } from "./pointers.js";
import { BUTTONS, KEYS, TEMPLATE } from "./template.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

const STATUS_EVERY_MS = 200;

class Editor {
  constructor(model, root) {
    Object.assign(this, { model, root, image: model.get("_image_info"), boxes: new Map(), locked: [], parts: {} });
    Object.assign(root, { className: "fastseg", tabIndex: 0, innerHTML: TEMPLATE });
    const { parts } = this;
    for (const part of root.querySelectorAll("[name], [data-part]")) parts[part.name ?? part.dataset.part] = part;
    this.link = new Link(model, this);
    this.painter = new Painter(parts.picture, parts.overlay);
    this.pointers = new Pointers(this, parts.stage);
    this.contrast = new Contrast(parts, this.image.channels, () => this.link.flush());
    this.observer = new ResizeObserver(() => this.resize());
    this.bindControls();
    parts.slices.hidden = this.image.shape.length === 2;
    this.chooseAxis();
    this.label = (this.brushes.find((brush) => !brush.is_background) ?? this.brushes[0]).label;
    this.showBrushes();
    this.chooseTool("brush");
    this.observer.observe(parts.stage);
    model.on("change:_brushes", () => this.showBrushes());
    model.on("msg:custom", (reply, buffers) => this.link.receive(reply, buffers));
  }

  get brushes() {
    return this.model.get("_brushes");
  }

  get brush() {
    return this.brushes.find((brush) => brush.label === this.label);
  }

  bindControls() {
    const { parts, link, root } = this;
    const nudge = (slider, steps) => {
      slider.stepUp(steps);
      slider.oninput();
    };
    this.actions = {
      undo: () => link.edit({ kind: "undo" }),
      redo: () => link.edit({ kind: "redo" }),
      add: () => link.edit({ kind: "add" }),
      lock: () => link.edit({ kind: "lock", label: this.label }),
      rename: () => this.startRenaming(),
      zoomIn: () => this.navigate((viewport) => viewport.zoomBy(ZOOM_STEP)),
      zoomOut: () => this.navigate((viewport) => viewport.zoomBy(1 / ZOOM_STEP)),
      fit: () => this.navigate((viewport) => viewport.fit()),
      fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
      peek: () => root.classList.add("fastseg-peeking"),
      thinner: () => nudge(parts.size, -2),
      thicker: () => nudge(parts.size, 2),
      nextSlice: () => nudge(parts.slice, 1),
      previousSlice: () => nudge(parts.slice, -1),
    };
    for (const tool of ["brush", "eraser", "box", "pan"]) this.actions[tool] = () => this.chooseTool(tool);
    for (const name of Object.keys(BUTTONS)) {
      parts[name].onclick = () => {
        root.focus({ preventScroll: true }); // A button that gets disabled would take the shortcuts with it.
        this.actions[name]();
      };
    }
    parts.size.oninput = () => this.showCursor();
    parts.opacity.oninput = () => this.recolor();
    parts.axis.onchange = () => this.chooseAxis();
    parts.slice.oninput = () => {
      parts.sliceNumber.value = parts.slice.value;
      link.flush();
    };
    root.onkeydown = (event) => this.pressKey(event);
    root.onkeyup = root.onblur = (event) => {
      root.classList.remove("fastseg-peeking");
      if (event.type === "blur" || event.key === " ") this.holdSpace(false);
    };
  }

  pressKey(event) {
    const { target, ctrlKey, metaKey, shiftKey } = event;
    const key = event.key.toLowerCase();
    const command = (ctrlKey && !event.altKey) || metaKey; // AltGr, which types [ and ], reports Ctrl and Alt.
    const history = { z: shiftKey ? "redo" : "undo", y: "redo" }[key];
    if (command ? !history : key === "enter" && shiftKey) return;
    event.stopPropagation(); // The notebook would take plain letters as orders to cut or delete cells.
    const typing = target.matches("select, [type=text], [type=number]");
    if (typing || (target !== this.root && /^arrow|^ $/.test(key))) return;
    const action = this.actions[command ? history : KEYS[key]];
    const brush = /^[1-9]$/.test(key) && this.brushes[key - 1];
    if (!action && !brush && key !== " ") return;
    event.preventDefault();
    if (this.pointers.drag) return;
    if (action) action();
    else if (brush) this.chooseLabel(brush.label);
    else this.holdSpace(true);
  }

  holdSpace(held) {
    this.spaceHeld = held;
    this.showCursor();
  }

  chooseTool(tool) {
    this.tool = tool;
    for (const name of ["brush", "eraser", "box", "pan"]) this.parts[name].ariaPressed = name === tool;
    this.showCursor();
  }

  chooseLabel(label) {
    this.label = label;
    for (const chip of this.parts.labels.children) chip.ariaPressed = Number(chip.value) === label;
    this.chooseTool(this.tool === "box" ? "box" : "brush");
  }

  chooseAxis() {
    const { shape, spacing } = this.image;
    const { axis, slice, sliceNumber } = this.parts;
    this.axis = axis.selectedIndex;
    this.plane = shape.length === 2 ? [0, 1] : [0, 1, 2].filter((each) => each !== this.axis);
    slice.max = shape.length === 2 ? 0 : shape[this.axis] - 1;
    slice.value = sliceNumber.value = Math.floor(slice.max / 2);
    this.viewport = new Viewport(this.plane.map((each) => shape[each]), this.plane.map((each) => spacing[each]));
    this.frame = this.overview = this.link.shown = null;
    this.resize();
  }

  startRenaming() {
    const { name } = this.parts;
    const { label } = this;
    Object.assign(name, { hidden: false, value: this.brush.name });
    name.focus();
    name.select();
    name.onblur = () => {
      name.hidden = true;
      if (name.value.trim()) this.link.edit({ kind: "rename", label, name: name.value.trim() });
    };
    name.onkeydown = ({ key, isComposing }) => {
      if (isComposing) return;
      if (key === "Escape") name.value = "";
      if (key === "Escape" || key === "Enter") this.root.focus({ preventScroll: true });
    };
  }

  resize() {
    const { width, height } = this.parts.stage.getBoundingClientRect();
    if (!width || !height) return; // Scrolled out of a long notebook, or in a hidden tab.
    this.painter.resize([height, width]);
    this.navigate((viewport) => viewport.resize([height, width]));
  }

  navigate(change) {
    change(this.viewport);
    this.repaint();
    this.showCursor();
    this.link.flush();
  }

  wantedView() {
    if (!this.viewport.zoom) return null;
    return {
      axis: this.axis,
      index: this.parts.slice.valueAsNumber,
      ranges: this.viewport.visibleRanges(this.painter.density),
      channel: this.parts.channel.selectedIndex,
      contrast: this.contrast.range,
    };
  }

  /** Puts `value` in the place of the sliced axis, if there is one. */
  withDepth(inPlane, value) {
    return this.image.shape.length === 2 ? inPlane : inPlane.toSpliced(this.axis, 0, value);
  }

  stroke(drag, points, time) {
    const extend = "settings" in drag;
    drag.settings ??= { label: drag.tool === "eraser" ? 0 : this.label, radius: this.radius, axis: this.axis };
    drag.depth ??= this.parts.slice.valueAsNumber;
    // The kernel counts from the middle of a pixel, the viewport from its corner.
    const centred = points.map((point) => this.withDepth(this.viewport.toImage(point).map((at) => at - 0.5), drag.depth));
    this.link.edit({ kind: "stroke", points: centred, extend, ...drag.settings }, time);
    this.showInk();
  }

  get radius() {
    return Math.max(this.parts.size.valueAsNumber / 2 / this.viewport.zoom, 0.5);
  }

  /** In a volume, a box keeps the depth that it has, or else goes through every slice. */
  boxBetween(...corners) {
    const { viewport, axis, image: { shape } } = this;
    const [a, b] = corners.map((corner) => viewport.toImage(corner).map((at, i) => clamp(at, 0, viewport.shape[i])));
    const old = this.boxes.get(this.label)?.[0];
    return [
      ...this.withDepth(pair((i) => Math.round(Math.min(a[i], b[i]))), old?.[axis] ?? 0),
      ...this.withDepth(pair((i) => Math.round(Math.max(a[i], b[i]))), old?.[axis + 3] ?? shape[axis]),
    ];
  }

  setBox(box) {
    if (box || this.boxes.has(this.label)) this.link.edit({ kind: "box", label: this.label, box });
    else this.showBoxes();
  }

  showReply({ wanted, edits, oldest, newest }, reply, [labels, marks, picture]) {
    const { parts, viewport } = this;
    if (edits.length || reply.error) parts.error.textContent = reply.error;
    if (reply.added) this.addedLabel = reply.added;
    this.chooseAddedLabel();
    parts.undo.disabled = !reply.can_undo;
    parts.redo.disabled = !reply.can_redo;
    this.boxes = new Map(reply.boxes);
    this.locked = reply.locked;
    this.showLocks();
    if (wanted.axis !== this.axis) return;
    if (picture) this.showFrame(wanted, reply, labels, marks, picture);
    else if (labels && this.frame) {
      for (const tile of this.frame.patch(reply.rectangle, labels, marks)) this.painter.paintPatch(viewport, this.frame, tile);
    }
    this.showBoxes(this.pointers.drag?.box);
    this.showInk();
    if (reply.edited) this.timing = `Updated in ${Math.round(performance.now() - oldest)} ms`;
    this.showStatus(this.timing ?? "Draw on an object");
    // For timing from outside: every pointer event up to `through` is now on the canvas.
    this.root.dispatchEvent(new CustomEvent("fastseg-update", { detail: { through: newest } }));
  }

  showFrame({ ranges, axis, index, channel, contrast }, reply, labels, marks, picture) {
    const frame = (this.frame = new Frame(ranges, picture));
    frame.patch(reply.rectangle, labels, marks);
    frame.shows = { axis, index, channel, contrast };
    if (sameJson([frame.start, frame.stop], [[0, 0], this.viewport.shape])) this.overview = frame;
    else if (!sameJson(frame.shows, this.overview?.shows)) this.overview = null;
    this.contrast.show(reply.automatic_contrast);
    this.repaint();
  }

  /** A new label's number and its brush come in two messages, in either order. */
  chooseAddedLabel() {
    if (!this.brushes.some((brush) => brush.label === this.addedLabel)) return;
    this.chooseLabel(this.addedLabel);
    this.addedLabel = null;
    this.parts.labels.scrollTop = this.parts.labels.scrollHeight;
  }

  showBrushes() {
    this.parts.labels.replaceChildren(...this.brushes.map(({ label, name, color }, position) => {
      const chip = Object.assign(document.createElement("button"), { type: "button", value: label, textContent: name });
      chip.title = `Label ${label}${position < 9 ? ` (key ${position + 1})` : ""}`;
      chip.ariaPressed = label === this.label;
      chip.style.setProperty("--color", cssColor(color));
      chip.onclick = () => {
        this.root.focus({ preventScroll: true });
        this.chooseLabel(label);
      };
      chip.ondblclick = () => this.startRenaming();
      return chip;
    }));
    this.chooseAddedLabel();
    this.showLocks();
    this.recolor();
  }

  showLocks() {
    for (const chip of this.parts.labels.children) chip.classList.toggle("fastseg-locked", this.locked.includes(Number(chip.value)));
  }

  recolor() {
    this.painter.setColors(this.brushes, this.parts.opacity.valueAsNumber / 100);
    this.repaint();
  }

  repaint() {
    if (this.frame) this.painter.paint(this.viewport, this.frame, this.overview);
    this.showBoxes();
  }

  showBoxes(draft) {
    const { plane, axis, parts, image: { shape } } = this;
    const boxes = draft ? new Map(this.boxes).set(this.label, [draft]) : this.boxes;
    const index = parts.slice.valueAsNumber;
    parts.boxes.replaceChildren(...this.brushes.flatMap(({ label, color }) => (boxes.get(label) ?? []).flatMap((box) => {
      if (shape.length === 3 && !(box[axis] <= index && index < box[axis + 3])) return [];
      const [[top, left], [bottom, right]] = [0, shape.length].map((at) => this.viewport.toScreen(plane.map((i) => box[at + i])));
      const path = document.createElementNS(parts.boxes.namespaceURI, "path");
      path.setAttribute("d", `M${left} ${top}H${right}V${bottom}H${left}z`);
      path.style.stroke = cssColor(color);
      return [path];
    })));
  }

  /** Shows the stroke ahead of a slow kernel, until it has caught up. */
  showInk(slow = false) {
    if (!slow && !this.inking) return;
    const { ink, size } = this.parts;
    const points = this.link.unansweredPoints.map((point) => this.viewport.toScreen(this.plane.map((i) => point[i] + 0.5)));
    this.inking = points.length > 0;
    ink.setAttribute("points", [...points, ...points.slice(-1)].map(([y, x]) => `${x},${y}`).join(" "));
    ink.style.stroke = this.tool === "eraser" ? "white" : cssColor(this.brush.color);
    ink.style.strokeWidth = size.value;
  }

  showCursor() {
    const tool = this.spaceHeld ? "pan" : this.tool;
    const [ry, rx] = this.viewport.scale.map((scale) => Math.min(this.radius * scale, 60));
    const half = Math.ceil(Math.max(rx, ry)) + 2;
    const ring = (color, width) => `<ellipse cx="${half}" cy="${half}" rx="${rx}" ry="${ry}" fill="none" stroke="${color}" stroke-width="${width}"/>`;
    const image = `<svg xmlns="http://www.w3.org/2000/svg" width="${2 * half}" height="${2 * half}">${ring("black", 3)}${ring("white", 1.5)}</svg>`;
    const brush = `url("data:image/svg+xml,${encodeURIComponent(image)}") ${half} ${half}, crosshair`;
    this.parts.stage.style.cursor = { pan: "grab", box: "crosshair" }[tool] ?? brush;
  }

  showStatus(text) {
    this.status = text;
    this.statusTimer ??= setTimeout(() => {
      this.parts.status.textContent = this.status;
      this.statusTimer = null;
    }, STATUS_EVERY_MS);
  }
}

export default {
  render({ model, el }) {
    const editor = new Editor(model, el.appendChild(document.createElement("div")));
    return () => editor.observer.disconnect();
  },
};
