import { clamp, distance, pair } from "./pairs.js";
import { ZOOM_STEP } from "./viewport.js";

const TOUCH_SLOP = 8; // How far a finger moves before it is a stroke rather than half of a pinch.
const CLICK_SLOP = 3;
const WHEEL_NOTCH = 50;
const [MIDDLE, RIGHT, PEN_ERASER] = [1, 2, 5];

/** Turns mouse, pen and touch events into strokes, boxes, pans and pinches. */
export class Pointers {
  constructor(editor, stage) {
    Object.assign(this, { editor, stage, down: new Map(), drag: null });
    stage.addEventListener("pointerdown", (event) => this.press(event));
    // The notebook may scroll during a drag. Measuring lays out the page, so do it only once a frame.
    stage.addEventListener("pointermove", (event) => {
      this.corner = stage.getBoundingClientRect();
      if (!this.drag && event.pointerType !== "touch") editor.hover(this.locate(event));
    });
    stage.addEventListener("pointerleave", () => editor.hover(null));
    // pointermove waits for the next frame, which would add most of a frame to every update.
    stage.addEventListener("onpointerrawupdate" in stage ? "pointerrawupdate" : "pointermove", (event) => this.move(event));
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
      stage.addEventListener(type, (event) => this.release(event));
    }
    stage.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      event.stopPropagation();
    });
    stage.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  /** In a notebook, a plain wheel goes on scrolling the page. */
  turnWheel(event) {
    const { editor } = this;
    const isPlain = !event.ctrlKey && !event.metaKey;
    if ((isPlain && !editor.transport.ownsPage) || !editor.slices) return;
    event.preventDefault();
    if (isPlain && editor.slices.plane.slices > 1) return this.drag || editor.slices.step(-Math.sign(event.deltaY));
    this.corner = this.stage.getBoundingClientRect();
    const factor = ZOOM_STEP ** (-clamp(event.deltaY, -WHEEL_NOTCH, WHEEL_NOTCH) / WHEEL_NOTCH);
    editor.navigate((viewport) => viewport.zoomBy(factor, this.locate(event)));
  }

  locate(event) {
    return [event.clientY - this.corner.top, event.clientX - this.corner.left];
  }

  press(event) {
    const { editor, down } = this;
    const touch = event.pointerType === "touch";
    if (!editor.screen.frame) return;
    if (this.drag?.undecided && event.pointerType === "pen") down.clear(); // That touch was a resting palm.
    else if (this.drag && !(touch && this.drag.undecided)) return;
    event.preventDefault();
    editor.focus();
    this.stage.setPointerCapture(event.pointerId);
    this.corner = this.stage.getBoundingClientRect();
    const start = this.locate(event);
    down.set(event.pointerId, start);
    this.drag = { ...this.toolFor(event.button), start, undecided: touch && down.size === 1 };
    if (!this.drag.undecided) this.advance([start], event);
  }

  toolFor(button) {
    const { tool, brushes, spaceHeld } = this.editor;
    if (button === MIDDLE || spaceHeld || this.down.size === 2) return { tool: "pan" };
    if (button === RIGHT) {
      const { background } = brushes;
      return background ? { tool: tool === "plain" ? tool : "brush", label: background.label } : { tool: "pan" };
    }
    if (button === PEN_ERASER || tool === "eraser") return { tool: "eraser", label: 0 };
    return { tool, label: brushes.label };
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
    down.delete(event.pointerId);
    if (!down.size) this.drag = null;
    if (drag.corners && completed) this.finishBox(drag);
    if (drag.corners) editor.showBoxes();
  }

  /** A click on the image removes the label's boxes. A line does nothing. */
  finishBox({ label, corners: [start, end] }) {
    const { editor } = this;
    const sides = pair((i) => Math.abs(end[i] - start[i]));
    if (Math.min(...sides) > CLICK_SLOP) editor.setBox(label, [start, end]);
    else if (Math.max(...sides) <= CLICK_SLOP && editor.viewport.holds(start)) editor.edit({ kind: "unbox", label });
  }

  decide(event) {
    this.drag.undecided = false;
    this.advance([this.drag.start, ...(this.drag.held ?? [])], event);
  }

  advance(points, event) {
    const { drag, editor } = this;
    if (drag.tool === "box") {
      drag.corners = [drag.start, points.at(-1)];
      editor.showBoxes();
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
