import { clamp, distance, pair } from "./pairs.js";
import { ZOOM_STEP } from "./viewport.js";

const TOUCH_SLOP = 8; // How far a finger moves before it is a stroke rather than half of a pinch.

/** Turns mouse, pen and touch events into strokes, boxes, pans and pinches. */
export class Pointers {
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
