import { clamp } from "./pairs.js";
import { partsOf } from "./template.js";

const STAGE_MARKS = { done: "✓ ", begun: "● ", new: "" };

// Constants only, as in the editor's own template.
const ALBUM_TEMPLATE = `
  <span>
    <button type="button" name="previous" title="Previous image (Page Up)">‹ Previous</button>
    <select name="image" aria-label="Image"></select>
    <button type="button" name="next" title="Next image (Page Down)">Next ›</button>
    <button type="button" name="done" title="Mark this image as done (D)">Done</button>
    <span data-part="count"></span>
  </span>
  <span class="fastseg-push">
    <button type="button" name="saveLabels">Save labels</button>
    <button type="button" name="saveCutout">Save cut-out</button>
    <select name="format" aria-label="Format of the data set">
      <option value="coco">COCO</option><option value="coco-rle">COCO, run-length</option>
      <option value="yolo">YOLO</option><option value="labelme">labelme</option>
    </select>
    <button type="button" name="export" title="Every image that has an object, or is done">Export data set</button>
  </span>`;

/** The stand-alone editor's top bar: which image is open, which are done, and the files to write. */
export class Album {
  constructor(editor, token) {
    Object.assign(this, { editor, token, names: [], stages: [] });
    const bar = Object.assign(document.createElement("div"), { className: "fastseg-bar fastseg-album", innerHTML: ALBUM_TEMPLATE });
    const parts = (this.parts = partsOf(bar));
    editor.root.prepend(bar);
    const actions = {
      previous: () => this.go(this.wanted - 1),
      next: () => this.go(this.wanted + 1),
      done: () => editor.edit({ kind: "done", done: this.stages[this.index] !== "done" }),
      saveLabels: () => this.write({ kind: "saveLabels" }),
      saveCutout: () => this.write({ kind: "saveCutout" }),
      export: () => this.write({ kind: "export", format: parts.format.value }),
    };
    for (const [name, action] of Object.entries(actions)) {
      editor.actions[name] = () => editor.link && action();
      editor.bindButton(parts[name], name);
    }
    parts.image.onchange = () => this.go(parts.image.selectedIndex);
  }

  /** A reloaded page goes back to its own image, and a new one to the last that was opened. */
  showImages({ names, current }) {
    if (this.names.length) return;
    this.names = names;
    this.parts.image.replaceChildren(...names.map((name) => new Option(name)));
    this.go(Number(location.hash.slice(1)) ? Number(location.hash.slice(1)) - 1 : current);
  }

  showProgress(stages) {
    const { parts, names } = this;
    stages.forEach((stage, at) => {
      if (stage !== this.stages[at]) parts.image.options[at].text = STAGE_MARKS[stage] + names[at];
    });
    this.stages = stages;
    this.showPlace();
  }

  showPlace() {
    const { parts, names, stages, index } = this;
    const done = stages.filter((stage) => stage === "done").length;
    parts.count.textContent = `${index + 1} of ${names.length}, ${done} done`;
    parts.done.ariaPressed = stages[index] === "done";
    parts.previous.disabled = index === 0;
    parts.next.disabled = index === names.length - 1;
  }

  /** Only once the edits of this image have arrived. */
  async go(index) {
    const { editor, names } = this;
    this.wanted = clamp(index, 0, names.length - 1);
    if (editor.link?.unanswered.length) await editor.link.idle();
    if (this.wanted === this.index) return;
    this.parts.image.selectedIndex = this.index = this.wanted;
    history.replaceState(null, "", `#${this.index + 1}`);
    document.title = `${names[this.index]} – fastseg`;
    this.showPlace();
    editor.open(`${this.token}-${this.index}`);
  }

  write(command) {
    this.editor.status.showOutcome({ error: "", notice: "Writing…" });
    this.editor.edit(command);
  }
}
