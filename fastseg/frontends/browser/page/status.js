const STATUS_EVERY_MS = 200;
const NOTICE_MS = 10_000;

/** What the editor tells its user. */
export class Status {
  constructor(parts) {
    this.parts = parts;
  }

  /** In the corner, at a pace that can be read. */
  show(text) {
    this.text = text;
    this.timer ??= setTimeout(() => {
      this.parts.status.textContent = this.text;
      this.timer = null;
    }, STATUS_EVERY_MS);
  }

  showNotice(text) {
    this.parts.notice.textContent = text;
    clearTimeout(this.noticeTimer);
    if (text) this.noticeTimer = setTimeout(() => this.showNotice(""), NOTICE_MS);
  }

  showOutcome({ error, notice }) {
    this.parts.error.textContent = error;
    if (notice || error) this.showNotice(notice);
  }

  clear() {
    this.parts.error.textContent = "";
    this.showNotice("");
  }

  showSaved({ place, error }) {
    this.parts.saved.textContent = error ? "" : `Your work is saved in ${place}`;
    this.parts.unsaved.textContent = error && `Your work is not saved: ${error}`;
  }

  showConnection(problem) {
    this.parts.connection.textContent = problem;
  }
}
