import { Frame, runsOf } from "./frame.js";
import { Painter } from "./painter.js";
import { sameJson } from "./pairs.js";

/** Keeps the canvases up with Python's replies. */
export class Screen {
  constructor({ picture, overlay, preview }) {
    this.painter = new Painter(picture, overlay, preview);
  }

  clear() {
    this.frame = this.overview = null;
    this.painter.clear();
  }

  repaint(viewport) {
    if (this.frame) this.painter.paint(viewport, this.frame, this.overview);
  }

  /** `window` is what was asked for. */
  update(viewport, window, { rectangle }, { picture, labels, marks }) {
    if (picture) {
      this.replaceFrame(viewport, window, picture);
      this.frame.patch(rectangle, labels, marks);
      this.repaint(viewport);
    } else if (labels && this.frame) {
      this.painter.paintPatches(viewport, this.frame, this.frame.patch(rectangle, labels, marks));
    }
  }

  replaceFrame(viewport, { ranges, ...shows }, picture) {
    const frame = (this.frame = Object.assign(new Frame(ranges, picture), { shows }));
    if (sameJson([frame.start, frame.stop], [[0, 0], viewport.shape])) this.overview = frame;
    else if (!sameJson(shows, this.overview?.shows)) this.overview = null;
  }

  showPreview(viewport, rectangle, bytes, color) {
    if (bytes && this.frame) this.painter.paintPreview(viewport, this.frame, rectangle, runsOf(bytes), color);
    else this.painter.hidePreview();
  }
}
