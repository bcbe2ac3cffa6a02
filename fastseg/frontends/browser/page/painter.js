import { clamp, pair } from "./pairs.js";

const PREVIEW_OPACITY = 0.5;

export const cssColor = (rgb) => `rgb(${rgb.join(",")})`;
const packed = ([red, green, blue], alpha) => (red | (green << 8) | (blue << 16) | ((alpha * 255) << 24)) >>> 0;
const paler = (rgb) => rgb.map((value) => (value + 2 * 255) / 3); // Shows even on a picture of its own hue.

/** Paints frames at the screen's resolution, so that outlines stay thin at any zoom. */
export class Painter {
  constructor(picture, overlay, preview) {
    this.picture = picture.getContext("2d");
    this.overlay = overlay.getContext("2d");
    this.preview = preview.getContext("2d");
  }

  clear() {
    for (const context of [this.picture, this.overlay]) context.reset();
    this.hidePreview();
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

  /** Repaints everything. The overview fills in while a zoom or a pan waits for Python. */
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

  /** Tints the runs that are set, on a canvas of its own with a pixel for each sample. */
  paintPreview(viewport, frame, [top, left, bottom, right], runs, color) {
    const { canvas } = this.preview;
    const [height, width] = [bottom - top, right - left];
    const pixels = new ImageData(width, height);
    const out = new Uint32Array(pixels.data.buffer);
    const tint = packed(paler(color), PREVIEW_OPACITY);
    for (let run = 0, at = 0; run < runs.length; at += runs[run], run += 2) {
      if (runs[run + 1]) out.fill(tint, at, at + runs[run]);
    }
    Object.assign(canvas, { width, height, hidden: false });
    this.preview.putImageData(pixels, 0, 0);
    const [first, last] = [[top, left], [bottom, right]].map((sample) => viewport.toScreen(frame.toImage(sample)));
    const place = { top: first[0], left: first[1], height: last[0] - first[0], width: last[1] - first[1] };
    for (const [name, value] of Object.entries(place)) canvas.style[name] = `${value}px`;
  }

  hidePreview() {
    this.preview.canvas.hidden ||= true;
  }

  paintPatches(viewport, frame, rectangles) {
    for (const rectangle of rectangles) this.paintPatch(viewport, frame, rectangle);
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
