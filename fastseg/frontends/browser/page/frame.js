import { pair } from "./pairs.js";

const TILE = 32;

const copyOf = (view) => view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);

/** Pairs of a length and a value. */
export const runsOf = (bytes) => new Uint32Array(copyOf(bytes));

/** The samples of picture, labels and marks that Python sent for one window. */
export class Frame {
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
      const runs = runsOf(bytes);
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
