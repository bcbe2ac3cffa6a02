import { clamp } from "./pairs.js";

/** The channel, window and level controls. Until they are touched, Python chooses the range. */
export class Contrast {
  constructor(parts, channelNames, changed) {
    Object.assign(this, { parts, range: null });
    const { channel, auto, window, level, windowSlider, levelSlider } = parts;
    channel.replaceChildren(...channelNames.map((name) => new Option(name)));
    parts.channels.hidden = channelNames.length < 2;
    const choose = (width, middle) => {
      if (!(width > 0 && Number.isFinite(width + middle))) return this.show(this.automatic);
      this.range = [middle - width / 2, middle + width / 2];
      changed();
    };
    channel.onchange = auto.onclick = () => {
      this.range = null;
      changed();
    };
    window.onchange = level.onchange = () => choose(window.valueAsNumber, level.valueAsNumber);
    windowSlider.oninput = levelSlider.oninput = () => {
      const [low, high] = this.automatic;
      choose((high - low) * 2 ** windowSlider.valueAsNumber, (low + high) / 2 + (high - low) * levelSlider.valueAsNumber);
    };
  }

  show(automatic) {
    this.automatic = automatic;
    const { window, level, windowSlider, levelSlider } = this.parts;
    const measure = ([low, high]) => [high - low, (low + high) / 2];
    const [[width, middle], [autoWidth, autoMiddle]] = [measure(this.range ?? automatic), measure(automatic)];
    const decimals = clamp(2 - Math.floor(Math.log10(width)), 0, 100);
    [window.value, level.value] = [width, middle].map((value) => Number(value.toFixed(decimals)));
    windowSlider.value = Math.log2(width / autoWidth);
    levelSlider.value = (middle - autoMiddle) / autoWidth;
  }
}
