import { cssColor } from "./painter.js";

const LARGEST_CURSOR_RADIUS = 60; // Browsers refuse a larger cursor.

/** What the page draws by itself: boxes, a stroke that Python has not answered yet, and the cursor. */
export class Guides {
  constructor(parts) {
    this.parts = parts;
  }

  /** Each box has a `color`, and a `rectangle` of the slice. */
  showBoxes(viewport, boxes) {
    const group = this.parts.boxes;
    if (!boxes.length && !group.firstChild) return;
    group.replaceChildren(...boxes.map(({ rectangle, color }) => {
      const [[top, left], [bottom, right]] = [rectangle.slice(0, 2), rectangle.slice(2)].map((corner) => viewport.toScreen(corner));
      const path = document.createElementNS(group.namespaceURI, "path");
      path.setAttribute("d", `M${left} ${top}H${right}V${bottom}H${left}z`);
      path.style.stroke = cssColor(color);
      return path;
    }));
  }

  /** Each stroke has a `color`, a `radius` and `points`. */
  showInk(viewport, strokes) {
    const group = this.parts.ink;
    this.isInking = strokes.length > 0;
    group.replaceChildren(...strokes.map(({ points, radius, color }) => {
      const onScreen = [...points, points.at(-1)].map((point) => viewport.toScreen(point.map((at) => at + 0.5)));
      const line = document.createElementNS(group.namespaceURI, "polyline");
      line.setAttribute("points", onScreen.map(([y, x]) => `${x},${y}`).join(" "));
      Object.assign(line.style, { stroke: cssColor(color), strokeWidth: 2 * radius * viewport.zoom });
      return line;
    }));
  }

  showCursor(viewport, tool, radius) {
    const [ry, rx] = viewport.scale.map((scale) => Math.min(radius * scale, LARGEST_CURSOR_RADIUS));
    const half = Math.ceil(Math.max(rx, ry)) + 2;
    const ring = (color, width) => `<ellipse cx="${half}" cy="${half}" rx="${rx}" ry="${ry}" fill="none" stroke="${color}" stroke-width="${width}"/>`;
    const image = `<svg xmlns="http://www.w3.org/2000/svg" width="${2 * half}" height="${2 * half}">${ring("black", 3)}${ring("white", 1.5)}</svg>`;
    const brush = `url("data:image/svg+xml,${encodeURIComponent(image)}") ${half} ${half}, crosshair`;
    this.parts.stage.style.cursor = { pan: "grab", box: "crosshair" }[tool] ?? brush;
  }
}
