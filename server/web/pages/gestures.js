// What the mouse, fingers and keys do to a chart.

/** @typedef {import('./chart.js').Chart} Chart */

const DRAG_PX = 4,
  ARROW_PX = 80;

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
export const pixelOf = ({ offsetX, offsetY }) => [offsetX, offsetY];

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * The map stays under both fingers.
 * @param {Chart} chart
 * @param {Point} from
 * @param {Point} to
 * @param {Point} other the finger that has not moved
 */
function pinch(chart, from, to, other) {
  chart.pan((from[0] - to[0]) / 2, (from[1] - to[1]) / 2);
  const factor = Math.max(distance(to, other), 1) / Math.max(distance(from, other), 1);
  chart.zoom(factor, [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
}

/** @param {Chart} chart */
function listenToPointers(chart) {
  const { canvas } = chart;
  /** @type {Map<number, Point>} Where each one that is down last was. */
  const down = new Map();
  let dragged = false;
  /** @type {ReturnType<Chart['ongrab']>} */
  let grabbed = null;

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    dragged = down.size > 1;
  };
  canvas.onpointermove = (event) => {
    const from = down.get(event.pointerId),
      to = (chart.pointer = pixelOf(event));
    chart.hovered = from ? '' : (chart.pick(to)?.key ?? '');
    chart.redraw();
    if (!from || (!dragged && distance(from, to) <= DRAG_PX)) return;
    const feature = !dragged && chart.pick(from);
    if (feature) grabbed = chart.ongrab(feature);
    dragged = true;
    down.set(event.pointerId, to);
    const other = [...down.values()].find((it) => it !== to);
    if (other) pinch(chart, from, to, other);
    else if (grabbed)
      grabbed.move([(to[0] - from[0]) / chart.metre, (from[1] - to[1]) / chart.metre]);
    else chart.pan(from[0] - to[0], from[1] - to[1]);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!down.delete(event.pointerId) || down.size > 0) return;
    if (!dragged && event.type === 'pointerup')
      chart.select(chart.pick(pixelOf(event))?.key ?? '', false);
    grabbed?.drop();
    grabbed = null;
  };
}

/** @param {Chart} chart */
export function listen(chart) {
  listenToPointers(chart);
  const onwheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    chart.zoom(Math.exp(event.deltaY * (event.deltaMode ? -0.05 : -0.0015)), pixelOf(event));
  };
  chart.canvas.addEventListener('wheel', onwheel, { passive: false });
  chart.canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      key
    ];
    const step = event.shiftKey ? ARROW_PX / 8 : ARROW_PX;
    if (way) chart.pan(way[0] * step, way[1] * step);
    else if ('+=-'.includes(key)) chart.zoom(key === '-' ? 1 / 1.5 : 1.5);
    else if (key === 'Enter')
      chart.select(chart.pick([chart.width / 2, chart.height / 2])?.key ?? '', false);
    else return;
    event.preventDefault();
  };
}
