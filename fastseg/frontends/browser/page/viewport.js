import { clamp, pair } from "./pairs.js";

const MAX_SCREEN_PIXELS_PER_PIXEL = 48;
export const ZOOM_STEP = 1.5;

/** Maps the pixels of one slice to the stage, in CSS pixels. */
export class Viewport {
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

  /** Whether a point of the stage lies on the image. */
  holds(point) {
    return this.toImage(point).every((at, i) => at >= 0 && at < this.shape[i]);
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
