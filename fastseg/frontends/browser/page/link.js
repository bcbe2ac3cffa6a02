import { sameJson } from "./pairs.js";

const INK_AFTER_MS = 60;
const PATIENCE_MS = 600;
// Jupyter's server leaves Nagle's algorithm on, so a small reply waits 40 ms for the browser's delayed
// acknowledgement of the "busy" message before it. A reply that fills a TCP segment is acknowledged at once.
const PADDING = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) ? 65536 : 3000;

/** Keeps one request under way at most, and merges whatever happens meanwhile into the next. */
export class Link {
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
