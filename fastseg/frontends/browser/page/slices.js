import { Viewport } from "./viewport.js";

/** The axis and the slice in view. Each axis keeps its own slice and zoom. */
export class Slices {
  constructor(parts, { planes, first_plane }, changed) {
    this.parts = parts;
    this.planes = planes.map((plane) => ({
      ...plane,
      index: Math.floor((plane.slices - 1) / 2),
      viewport: new Viewport(plane.shape, plane.spacing),
    }));
    parts.slices.hidden = planes.length === 1;
    parts.axis.replaceChildren(...planes.map(({ name }, axis) => new Option(name, axis)));
    parts.axis.selectedIndex = first_plane;
    parts.axis.onchange = () => {
      this.show();
      changed(true);
    };
    parts.slice.oninput = () => {
      this.plane.index = parts.sliceNumber.value = parts.slice.valueAsNumber;
      changed(false);
    };
    this.show();
  }

  get plane() {
    return this.planes[this.parts.axis.selectedIndex];
  }

  /** As Python is told it. */
  get place() {
    return { plane: this.parts.axis.selectedIndex, index: this.plane.index };
  }

  step(count) {
    this.parts.slice.stepUp(count);
    this.parts.slice.oninput();
  }

  show() {
    const { slice, sliceNumber, sides } = this.parts;
    slice.max = this.plane.slices - 1;
    slice.value = sliceNumber.value = this.plane.index;
    [...sides.children].forEach((side, at) => (side.textContent = this.plane.sides[at] ?? ""));
  }
}
