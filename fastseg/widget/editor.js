// The browser's half of the editor. It holds only what is on screen; the kernel holds the truth.
// Every pair is [row, column], and a rectangle is [top, left, bottom, right], half-open.

const MAX_SCREEN_PIXELS_PER_PIXEL = 48;
const TILE = 32;
const ZOOM_STEP = 1.5;
const TOUCH_SLOP = 8; // How far a finger moves before it is a stroke rather than half of a pinch.
const INK_AFTER_MS = 60;
const STATUS_EVERY_MS = 200;
const PATIENCE_MS = 600;
// Jupyter's server leaves Nagle's algorithm on, so a small reply waits 40 ms for the browser's delayed
// acknowledgement of the "busy" message before it. A reply that fills a TCP segment is acknowledged at once.
const PADDING = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) ? 65536 : 3000;

const BUTTONS = {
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
const KEYS = {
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
const TEMPLATE = `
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

const pair = (make) => [make(0), make(1)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const sameJson = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const cssColor = (rgb) => `rgb(${rgb.join(",")})`;
const packed = ([red, green, blue], alpha) => (red | (green << 8) | (blue << 16) | ((alpha * 255) << 24)) >>> 0;
const paler = (rgb) => rgb.map((value) => (value + 2 * 255) / 3); // Shows even on a picture of its own hue.
const copyOf = (view) => view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);

/** Maps the pixels of one slice to the stage, in CSS pixels. */
class Viewport {
  constructor(shape, spacing) {
    this.shape = shape;
    this.aspect = pair((i) => spacing[i] / Math.min(...spacing));
    this.size = [0, 0];
    this.fit();
  }

  get scale() {
    return pair((i) => this.zoom * this.aspect[i]);
  }

  get fittingZoom() {
    return Math.min(...pair((i) => this.size[i] / (this.shape[i] * this.aspect[i])));
  }

  fit() {
    this.zoom = this.fittingZoom;
    this.origin = [0, 0];
    this.pan([0, 0]);
  }

  resize(size) {
    const fitted = this.zoom <= this.fittingZoom;
    this.size = size;
    if (fitted) this.fit();
    else this.zoomBy(1);
  }

  pan(shift) {
    this.origin = pair((i) => {
      const spare = this.size[i] - this.shape[i] * this.scale[i];
      return spare > 0 ? spare / 2 : clamp(this.origin[i] + shift[i], spare, 0);
    });
  }

  zoomBy(factor, anchor = pair((i) => this.size[i] / 2)) {
    const point = this.toImage(anchor);
    this.zoom = Math.max(Math.min(this.zoom * factor, MAX_SCREEN_PIXELS_PER_PIXEL), this.fittingZoom);
    this.origin = pair((i) => anchor[i] - point[i] * this.scale[i]);
    this.pan([0, 0]);
  }

  toImage(point) {
    return pair((i) => (point[i] - this.origin[i]) / this.scale[i]);
  }

  toScreen(point) {
    return pair((i) => point[i] * this.scale[i] + this.origin[i]);
  }

  /** The [start, stop, step] along rows and columns that fill the stage at its own resolution. */
  visibleRanges(density) {
    const [first, last] = [this.toImage([0, 0]), this.toImage(this.size)];
    return pair((i) => {
      const step = Math.max(1, Math.round(1 / (this.scale[i] * density)));
      const start = Math.max(0, Math.floor(first[i] / step) * step);
      return [start, Math.min(this.shape[i], Math.ceil(last[i])), step];
    });
  }
}

/** The samples of picture, labels and marks that the kernel sent for one window. */
class Frame {
  constructor(ranges, pictureBytes) {
    this.start = pair((i) => ranges[i][0]);
    this.stop = pair((i) => ranges[i][1]);
    this.step = pair((i) => ranges[i][2]);
    this.size = pair((i) => Math.ceil((this.stop[i] - this.start[i]) / this.step[i]));
    const [height, width] = this.size;
    this.labels = new Uint32Array(height * width);
    this.marks = new Uint32Array(height * width);
    this.picture = Object.assign(document.createElement("canvas"), { width, height });
    const pixels = new ImageData(new Uint8ClampedArray(copyOf(pictureBytes)), width, height);
    this.picture.getContext("2d").putImageData(pixels, 0, 0);
  }

  /** Unpacks (length, value) runs of labels and marks. Returns the tiles that differ, as rectangles. */
  patch([top, left, , right], labels, marks) {
    const across = Math.ceil(this.size[1] / TILE);
    const changed = new Uint8Array(across * Math.ceil(this.size[0] / TILE));
    for (const [plane, bytes] of [[this.labels, labels], [this.marks, marks]]) {
      const runs = new Uint32Array(copyOf(bytes));
      for (let run = 0, row = top, column = left; run < runs.length; run += 2) {
        const value = runs[run + 1];
        for (let at = row * this.size[1] + column, end = column + runs[run]; column < end; column++, at++) {
          if (plane[at] === value) continue;
          plane[at] = value;
          changed[Math.floor(row / TILE) * across + Math.floor(column / TILE)] = 1;
        }
        if (column === right) [row, column] = [row + 1, left];
      }
    }
    return [...changed.keys()].filter((tile) => changed[tile]).map((tile) => {
      const [row, column] = [Math.floor(tile / across) * TILE, (tile % across) * TILE];
      return [row, column, row + TILE, column + TILE];
    });
  }

  toImage(sample) {
    return pair((i) => this.start[i] + sample[i] * this.step[i]);
  }
}

/** Paints frames at the screen's resolution, so that outlines stay thin at any zoom. */
class Painter {
  constructor(picture, overlay) {
    this.picture = picture.getContext("2d");
    this.overlay = overlay.getContext("2d");
  }

  resize(size) {
    this.density = Math.min(devicePixelRatio, 2);
    const [height, width] = pair((i) => Math.ceil(size[i] * this.density));
    for (const { canvas } of [this.picture, this.overlay]) Object.assign(canvas, { width, height });
    this.pixels = new ImageData(width, height);
  }

  setColors(brushes, opacity) {
    this.colors = new Map(brushes.map(({ label, color, is_background }) => [label, {
      fill: is_background ? 0 : packed(color, opacity),
      outline: is_background ? 0 : packed(paler(color), 1),
      mark: packed(color, Math.min(1, opacity + 0.4)),
      markOutline: packed(paler(color), 1),
    }]));
  }

  /** Repaints everything. The overview fills in while a zoom or a pan waits for the kernel. */
  paint(viewport, frame, overview) {
    const { picture, pixels, density } = this;
    const toCanvas = (point) => viewport.toScreen(point).map((value) => value * density);
    picture.clearRect(0, 0, pixels.width, pixels.height);
    picture.imageSmoothingEnabled = viewport.zoom < 3;
    for (const layer of new Set([overview ?? frame, frame])) {
      const [[top, left], [bottom, right]] = [toCanvas(layer.start), toCanvas(layer.stop)];
      const [height, width] = pair((i) => (layer.stop[i] - layer.start[i]) / layer.step[i]);
      picture.drawImage(layer.picture, 0, 0, width, height, left, top, right - left, bottom - top);
    }
    // For each row and column of the canvas: its sample, and its neighbours' on either side, or -1 for none.
    this.samples = pair((i) => {
      const own = Int32Array.from({ length: i ? pixels.width : pixels.height }, (_, at) => {
        const position = ((at + 0.5) / density - viewport.origin[i]) / viewport.scale[i];
        const inside = position >= frame.start[i] && position < frame.stop[i];
        return inside ? (position - frame.start[i]) / frame.step[i] : -1;
      });
      const beside = (offset) => own.map((sample, at) => (own[at + offset] >= 0 ? own[at + offset] : sample));
      return [own, beside(-Math.round(density)), beside(Math.round(density))];
    });
    this.paintOverlay(frame, 0, 0, pixels.height, pixels.width);
  }

  paintPatch(viewport, frame, rectangle) {
    const limit = [this.pixels.height, this.pixels.width];
    const corner = (sample, margin) => viewport.toScreen(frame.toImage(sample))
      .map((value, i) => clamp(Math.round((value + margin) * this.density), 0, limit[i]));
    this.paintOverlay(frame, ...corner(rectangle.slice(0, 2), -3), ...corner(rectangle.slice(2), 3));
  }

  paintOverlay({ labels, marks, size }, top, left, bottom, right) {
    const [[rows, above, below], [columns, before, after]] = this.samples;
    const out = new Uint32Array(this.pixels.data.buffer);
    let [shown, colors] = [0, undefined];
    for (let y = top; y < bottom; y++) {
      const [row, up, down] = [rows[y] * size[1], above[y] * size[1], below[y] * size[1]];
      for (let x = left, to = y * columns.length + left; x < right; x++, to++) {
        const column = columns[x];
        out[to] = 0;
        if (row < 0 || column < 0) continue;
        const marked = marks[row + column] !== 0;
        const plane = marked ? marks : labels;
        const label = plane[row + column];
        if (label !== shown) [shown, colors] = [label, this.colors.get(label)];
        if (!colors || !(marked || colors.outline)) continue;
        const inside = plane[up + column] === label && plane[down + column] === label
          && plane[row + before[x]] === label && plane[row + after[x]] === label;
        if (marked) out[to] = inside ? colors.mark : colors.markOutline;
        else out[to] = inside ? colors.fill : colors.outline;
      }
    }
    this.overlay.putImageData(this.pixels, 0, 0, left, top, right - left, bottom - top);
  }
}

/** Keeps one request under way at most, and merges whatever happens meanwhile into the next. */
class Link {
  constructor(model, editor) {
    Object.assign(this, { model, editor, id: Math.random().toString(36), edits: [], sent: null });
  }

  edit(edit, time = performance.now()) {
    const last = this.edits.at(-1);
    if (edit.extend && last?.kind === "stroke") last.points.push(...edit.points);
    else this.edits.push(edit);
    this.oldest ??= time;
    this.newest = time;
    this.flush();
  }

  /** The points of the latest stroke that the kernel has not painted yet. */
  get unansweredPoints() {
    const edits = [...(this.sent?.edits ?? []), ...this.edits];
    const start = edits.findLastIndex((edit) => !edit.extend);
    return edits.slice(Math.max(start, 0)).flatMap((edit) => edit.points ?? []);
  }

  flush() {
    const wanted = this.editor.wantedView();
    if (this.sent || !wanted) return;
    const whole = !sameJson(wanted, this.shown);
    if (!whole && !this.edits.length) return;
    const { id, edits, oldest, newest } = this;
    Object.assign(this, { sent: { wanted, edits, oldest, newest }, shown: wanted, edits: [], oldest: null });
    this.timers = [
      setTimeout(() => this.editor.showInk(true), INK_AFTER_MS),
      setTimeout(() => this.editor.showStatus("Waiting for the kernel…"), PATIENCE_MS),
    ];
    this.editor.root.ariaBusy = true;
    this.model.send({ view: id, edits, whole, padding: PADDING, ...wanted });
  }

  receive(reply, buffers) {
    const { sent } = this;
    const mine = reply.view === this.id;
    if (mine) {
      this.timers.forEach(clearTimeout);
      this.sent = null;
    } else if (reply.edited) {
      this.shown = null;
    }
    this.flush(); // Before painting, so that the kernel and the browser work at the same time.
    if (mine) this.editor.showReply(sent, reply, buffers.slice(0, -1));
    if (mine && !this.sent) this.editor.root.ariaBusy = false;
  }
}

/** Turns mouse, pen and touch events into strokes, boxes, pans and pinches. */
class Pointers {
  constructor(editor, stage) {
    Object.assign(this, { editor, stage, down: new Map(), drag: null });
    stage.addEventListener("pointerdown", (event) => this.press(event));
    // The notebook may scroll during a drag. Measuring lays out the page, so do it only once a frame.
    stage.addEventListener("pointermove", () => (this.corner = stage.getBoundingClientRect()));
    // pointermove waits for the next frame, which would add most of a frame to every update.
    stage.addEventListener("onpointerrawupdate" in stage ? "pointerrawupdate" : "pointermove", (event) => this.move(event));
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
      stage.addEventListener(type, (event) => this.release(event));
    }
    stage.addEventListener("contextmenu", (event) => {
      if (!this.drag) return; // During a drag, it comes from a pen or a finger that has paused.
      event.preventDefault();
      event.stopPropagation();
    });
    stage.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // A plain wheel goes on scrolling the notebook.
      event.preventDefault();
      this.corner = stage.getBoundingClientRect();
      editor.navigate((viewport) => viewport.zoomBy(ZOOM_STEP ** (-clamp(event.deltaY, -50, 50) / 50), this.locate(event)));
    }, { passive: false });
  }

  locate(event) {
    return [event.clientY - this.corner.top, event.clientX - this.corner.left];
  }

  press(event) {
    const { editor, down } = this;
    const touch = event.pointerType === "touch";
    if (event.button === 2 || !editor.frame) return;
    if (this.drag?.undecided && event.pointerType === "pen") down.clear(); // That touch was a resting palm.
    else if (this.drag && !(touch && this.drag.undecided)) return;
    event.preventDefault();
    editor.root.focus({ preventScroll: true });
    this.stage.setPointerCapture(event.pointerId);
    this.corner = this.stage.getBoundingClientRect();
    const start = this.locate(event);
    down.set(event.pointerId, start);
    let { tool } = editor;
    if (event.button === 5) tool = "eraser"; // The back of a pen.
    if (event.button === 1 || editor.spaceHeld || down.size === 2) tool = "pan";
    this.drag = { tool, start, undecided: touch && down.size === 1 };
    if (!this.drag.undecided) this.advance([start], event);
  }

  move(event) {
    const { down, drag } = this;
    if (!down.has(event.pointerId)) return;
    const before = [...down.values()];
    const merged = event.getCoalescedEvents?.() ?? [];
    const points = (merged.length ? merged : [event]).map((each) => this.locate(each));
    down.set(event.pointerId, points.at(-1));
    if (drag.tool === "pan") return this.pan(before, [...down.values()]);
    if (!drag.undecided) return this.advance(points, event);
    (drag.held ??= []).push(...points);
    if (distance(drag.start, points.at(-1)) > TOUCH_SLOP) this.decide(event);
  }

  release(event) {
    const { down, drag, editor } = this;
    if (!down.has(event.pointerId)) return;
    const completed = event.type === "pointerup";
    if (drag.undecided && completed) this.decide(event);
    if (drag.tool === "box") {
      const dragged = distance(drag.start, down.get(event.pointerId)) > 3;
      if (completed) editor.setBox(dragged ? drag.box : null);
      else editor.showBoxes();
    }
    down.delete(event.pointerId);
    if (!down.size) this.drag = null;
  }

  decide(event) {
    this.drag.undecided = false;
    this.advance([this.drag.start, ...(this.drag.held ?? [])], event);
  }

  advance(points, event) {
    const { drag, editor } = this;
    if (drag.tool === "box") {
      drag.box = editor.boxBetween(drag.start, points.at(-1));
      editor.showBoxes(drag.box);
    } else if (drag.tool !== "pan") {
      editor.stroke(drag, points, event.timeStamp);
    }
  }

  pan(before, after) {
    const middle = (points) => pair((i) => (points[0][i] + points.at(-1)[i]) / 2);
    this.editor.navigate((viewport) => {
      if (after.length === 2) viewport.zoomBy(Math.max(distance(...after), 1) / Math.max(distance(...before), 1), middle(before));
      viewport.pan(pair((i) => middle(after)[i] - middle(before)[i]));
    });
  }
}

/** The channel, window and level controls. Until they are touched, the kernel chooses the range. */
class Contrast {
  constructor(parts, channelNames, changed) {
    Object.assign(this, { parts, range: null });
    const { channel, auto, window, level, windowSlider, levelSlider } = parts;
    channel.append(...channelNames.map((name) => new Option(name)));
    parts.channels.hidden = channelNames.length < 2;
    const choose = (width, middle) => {
      if (!(width > 0 && Number.isFinite(width + middle))) return this.show(this.automatic);
      this.range = [middle - width / 2, middle + width / 2];
      changed();
    };
    channel.onchange = auto.onclick = () => {
      this.range = null;
      changed();
    };
    window.onchange = level.onchange = () => choose(window.valueAsNumber, level.valueAsNumber);
    windowSlider.oninput = levelSlider.oninput = () => {
      const [low, high] = this.automatic;
      choose((high - low) * 2 ** windowSlider.valueAsNumber, (low + high) / 2 + (high - low) * levelSlider.valueAsNumber);
    };
  }

  show(automatic) {
    this.automatic = automatic;
    const { window, level, windowSlider, levelSlider } = this.parts;
    const measure = ([low, high]) => [high - low, (low + high) / 2];
    const [[width, middle], [autoWidth, autoMiddle]] = [measure(this.range ?? automatic), measure(automatic)];
    const decimals = clamp(2 - Math.floor(Math.log10(width)), 0, 100);
    [window.value, level.value] = [width, middle].map((value) => Number(value.toFixed(decimals)));
    windowSlider.value = Math.log2(width / autoWidth);
    levelSlider.value = (middle - autoMiddle) / autoWidth;
  }
}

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
