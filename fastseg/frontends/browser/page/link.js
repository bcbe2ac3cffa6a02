import { sameJson } from "./pairs.js";

const SLOW_MS = 60;
const PATIENCE_MS = 600;
const PING_MS = 2000;

/**
 * Keeps one request under way at most, and merges whatever happens meanwhile into the next.
 *
 * An edit stays here until it is answered, through a lost connection and a reload. Python knows a request that comes
 * twice by its serial number. A `transport` has `send(message)`, and hands what comes back to `receive`.
 */
export class Link {
  constructor(transport, key, editor) {
    Object.assign(this, { transport, editor, key: `fastseg-unanswered-${key}`, attempt: 0, timers: [], whenIdle: [] });
    const fresh = { view: Math.random().toString(36), serial: 0, sent: null, edits: [] };
    Object.assign(this, JSON.parse(sessionStorage.getItem(this.key)) ?? fresh);
    sessionStorage.removeItem(this.key);
    if (this.sent) Object.assign(this.sent, { window: null, hover: null });
    this.onHide = () => this.putAside();
    addEventListener("pagehide", this.onHide);
  }

  start() {
    if (this.sent) this.transmit(true);
    else this.flush();
  }

  close() {
    removeEventListener("pagehide", this.onHide);
    this.putAside();
    this.timers.forEach(clearTimeout);
    this.isClosed = true;
  }

  putAside() {
    const { view, serial, sent, edits } = this;
    if (this.unanswered.length) sessionStorage.setItem(this.key, JSON.stringify({ view, serial, sent, edits }));
  }

  get unanswered() {
    return [...(this.sent?.edits ?? []), ...this.edits];
  }

  /** Resolves once every edit is answered. */
  idle() {
    return new Promise((resolve) => (this.unanswered.length ? this.whenIdle.push(resolve) : resolve()));
  }

  edit(edit, time = performance.now()) {
    const last = this.edits.at(-1);
    if (edit.extend && last?.kind === "stroke") last.points.push(...edit.points);
    else this.edits.push(edit);
    this.oldest ??= time;
    this.newest = time;
    this.flush();
  }

  /** Asks what a click would give, or with null no longer. */
  preview(hover) {
    this.hover = hover;
    this.flush();
  }

  /** Has the whole window sent again. */
  refresh() {
    this.shown = undefined;
    this.flush();
  }

  flush() {
    if (this.sent || this.isClosed) return;
    const { edits, hover, oldest, newest } = this;
    const window = this.editor.wantedWindow();
    const whole = !sameJson(window, this.shown);
    if (!whole && !edits.length && !hover) return;
    this.sent = { serial: ++this.serial, window, edits, hover, oldest, newest };
    Object.assign(this, { shown: window, edits: [], hover: null, oldest: null });
    this.transmit(whole);
  }

  /** For when the request or its reply may be lost. */
  retry() {
    if (this.sent) this.transmit(true);
    else this.refresh();
  }

  transmit(whole) {
    const { view, transport, editor } = this;
    const { serial, window, edits, hover } = this.sent;
    const ping = ++this.attempt;
    this.timers.forEach(clearTimeout);
    this.timers = [
      setTimeout(() => editor.showInk(true), SLOW_MS),
      setTimeout(() => editor.status.show(`Waiting for ${transport.peer}…`), PATIENCE_MS),
      // Replies come in order, so if that to a ping is first, the other is lost.
      setInterval(() => transport.send({ view, ping }), PING_MS),
    ];
    editor.root.ariaBusy = true;
    transport.send({ view, serial, window, edits, whole, hover: hover ?? null });
  }

  receive(reply, buffers) {
    const { sent, editor } = this;
    if (reply.saved) return editor.status.showSaved(reply.saved);
    if (reply.view !== this.view) return reply.edited && this.refresh();
    if (sent && reply.ping === this.attempt) return this.retry();
    if (!sent || reply.serial !== sent.serial) return;
    this.timers.forEach(clearTimeout);
    this.sent = null;
    this.flush(); // Before painting, so that Python and the browser work at the same time.
    editor.showReply(sent, reply, Object.fromEntries(reply.buffers.map((name, at) => [name, buffers[at]])));
    if (!this.sent) editor.root.ariaBusy = false;
    if (!this.unanswered.length) for (const resolve of this.whenIdle.splice(0)) resolve();
  }
}
