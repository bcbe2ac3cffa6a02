// Every pair is [row, column], and a rectangle is [top, left, bottom, right], half-open.

export const pair = (make) => [make(0), make(1)];
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const sameJson = (a, b) => JSON.stringify(a) === JSON.stringify(b);
