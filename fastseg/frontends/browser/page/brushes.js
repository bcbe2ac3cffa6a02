import { cssColor } from "./painter.js";
import { sameJson } from "./pairs.js";

const NO_COLOR_YET = [128, 128, 128];

/** The row of labels: which one is chosen, and adding and naming them. */
export class Brushes {
  constructor(editor) {
    Object.assign(this, { editor, parts: editor.parts, all: [], known: [], reserved: [], chips: new Map() });
    const { name } = this.parts;
    name.onblur = () => this.finishNaming();
    name.onkeydown = ({ key, isComposing }) => {
      if (isComposing) return;
      if (key === "Escape") name.value = "";
      if (key === "Escape" || key === "Enter") editor.focus();
    };
  }

  get chosen() {
    return this.find(this.label);
  }

  get background() {
    return this.all.find((brush) => brush.is_background);
  }

  find(label) {
    return this.all.find((brush) => brush.label === label);
  }

  choose(brush) {
    if (!brush) return;
    this.label = brush.label;
    this.showChoice();
    this.chips.get(brush.label).scrollIntoView({ block: "nearest", container: "nearest" });
    this.editor.takeUpBrush();
  }

  chooseAt(position) {
    this.choose(this.all[position]);
  }

  /** The page picks the number, so that typing and drawing need not wait for Python. */
  add() {
    const taken = new Set([...this.all.map((brush) => brush.label), ...this.reserved]);
    let label = 1;
    while (taken.has(label)) label++;
    this.name(label, `Label ${label}`);
    this.choose(this.find(label));
    this.startNaming();
  }

  startNaming() {
    const { name } = this.parts;
    this.naming = this.chosen;
    Object.assign(name, { hidden: false, value: this.chosen.name });
    name.focus({ preventScroll: true });
    name.select();
  }

  finishNaming() {
    const { name } = this.parts;
    const typed = name.value.trim();
    name.hidden = true;
    if (typed && typed !== this.naming.name) this.name(this.naming.label, typed);
  }

  name(label, name) {
    this.editor.link.edit({ kind: "name", label, name });
    this.show({ brushes: this.known, reserved: this.reserved });
  }

  /** Shows Python's brushes, with the names that are still on their way there. */
  show({ brushes, reserved }) {
    Object.assign(this, { known: brushes, reserved });
    const byLabel = new Map(brushes.map((brush) => [brush.label, brush]));
    for (const { kind, label, name } of this.editor.link.unanswered) {
      if (kind === "name") byLabel.set(label, { label, color: NO_COLOR_YET, ...byLabel.get(label), name });
    }
    const all = [...byLabel.values()].sort((a, b) => a.label - b.label);
    if (sameJson(all, this.all)) return;
    this.all = all;
    if (!this.chosen) this.label = (all.find((brush) => !brush.is_background) ?? all[0]).label;
    this.showChips();
    this.showChoice();
    this.editor.recolor();
  }

  /** Chips are kept and not made anew, since one may be half way through a click. */
  showChips() {
    const { chips, parts: { labels } } = this;
    for (const [label, chip] of chips) {
      if (this.find(label)) continue;
      chip.remove();
      chips.delete(label);
    }
    this.all.forEach(({ label, name, color, is_locked, is_background }, position) => {
      if (!chips.has(label)) labels.insertBefore(this.newChip(label), labels.children[position] ?? null);
      const chip = chips.get(label);
      const key = is_background ? " (key 0, or the right button)" : position < 9 ? ` (key ${position + 1})` : "";
      if (chip.textContent !== name) chip.textContent = name;
      chip.title = `${is_background ? "The background" : `Label ${label}`}${key}`;
      chip.style.setProperty("--color", cssColor(color));
      chip.classList.toggle("fastseg-locked", Boolean(is_locked));
      chip.classList.toggle("fastseg-ground", Boolean(is_background) && name.toLowerCase() !== "background");
    });
  }

  newChip(label) {
    const chip = Object.assign(document.createElement("button"), { type: "button", value: label });
    // On the press too: a new name may move the chips before the release.
    chip.onpointerdown = chip.onclick = (event) => {
      event.preventDefault();
      this.editor.focus();
      this.choose(this.find(label));
    };
    chip.onmousedown = (event) => event.preventDefault();
    chip.ondblclick = () => this.startNaming();
    this.chips.set(label, chip);
    return chip;
  }

  showChoice() {
    for (const [label, chip] of this.chips) chip.ariaPressed = label === this.label;
    this.parts.lock.ariaPressed = Boolean(this.chosen.is_locked);
  }
}
