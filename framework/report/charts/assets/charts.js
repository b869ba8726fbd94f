/** Shows the values of the point nearest to a mouse or a finger. They were worded when the chart was drawn. */
function startChartReadings() {
  const reach = 40;
  const [ring, box] = ["chart-ring", "chart-reading"].map((className) =>
    document.body.appendChild(Object.assign(document.createElement("div"), { className, hidden: true })),
  );
  const parsed = new WeakMap();
  const hide = () => (ring.hidden = box.hidden = true);

  function nearest(chart, event) {
    if (!parsed.has(chart)) parsed.set(chart, JSON.parse(chart.querySelector("metadata").dataset.readings));
    const { axes, traces } = parsed.get(chart);
    const toScreen = chart.getScreenCTM();
    let best = { distance: reach };
    for (const { name, points } of traces) {
      for (const [x, y, ...values] of points) {
        const at = new DOMPoint(x, y).matrixTransform(toScreen);
        const distance = Math.hypot(at.x - event.clientX, at.y - event.clientY);
        if (distance < best.distance) best = { distance, at, name, axes, values };
      }
    }
    return best;
  }

  function line(before, strong) {
    const element = document.createElement("div");
    element.append(before, Object.assign(document.createElement("b"), { textContent: strong }));
    return element;
  }

  function show(event) {
    const chart = event.target.closest?.("svg.chart");
    const { at, name, axes, values } = chart ? nearest(chart, event) : {};
    if (!at) return hide();
    box.replaceChildren(line("", name), ...values.map((value, axis) => line(axes[axis] && `${axes[axis]}: `, value)));
    ring.hidden = box.hidden = false;
    const left = Math.min(at.x - box.offsetWidth / 2, document.documentElement.clientWidth - box.offsetWidth - 4);
    const above = at.y - box.offsetHeight - 14;
    Object.assign(ring.style, { left: `${at.x}px`, top: `${at.y}px` });
    Object.assign(box.style, { left: `${Math.max(left, 4)}px`, top: `${above < 0 ? at.y + 14 : above}px` });
  }

  addEventListener("pointermove", show);
  addEventListener("pointerdown", show);
  addEventListener("scroll", hide, true);
}

startChartReadings();
