// The threshold slider.

/** As in the tables: three significant digits, and never rounded to 0% or 100%. */
function percent(errors, trials) {
  if (trials === 0) return "–";
  const value = (100 * errors) / trials;
  if (Number.isInteger(value)) return `${value}%`;
  const places = (number, digits) => digits - 1 - Math.floor(Math.log10(number / (1 - 0.5 * 10 ** -digits)));
  return `${value.toFixed(Math.max(places(value, 3), places(100 - value, 2)))}%`;
}

/** Gives a function that moves the slider to a threshold, or to its first stop. `moved` hears where the reader leaves it. */
function startSlider(slider, moved) {
  const thresholds = slider.dataset.thresholds.split(" ");
  const input = slider.querySelector("input");
  const stops = [...slider.querySelectorAll("button")];
  const cells = [...slider.querySelectorAll("td")].map((cell) => {
    cell.innerHTML = "<b></b> <small></small><span class=bar></span>";
    cell.lastChild.style.background = cell.parentNode.querySelector("i").style.background;
    return { cell, trials: Number(cell.dataset.trials), errors: cell.dataset.errors.split(" ").map(Number) };
  });

  function show() {
    const at = input.valueAsNumber;
    slider.querySelector("output").textContent = thresholds[at];
    input.setAttribute("aria-valuetext", thresholds[at]);
    for (const stop of stops) stop.setAttribute("aria-pressed", Number(stop.value) === at);
    const rate = ({ errors, trials }) => errors[at] / trials || 0;
    for (const column of [1, 2]) {
      const shown = cells.filter(({ cell }) => cell.cellIndex === column);
      const largest = Math.max(...shown.map(rate)) || 1;
      for (const entry of shown) {
        const [value, counts, bar] = entry.cell.children;
        value.textContent = percent(entry.errors[at], entry.trials);
        counts.textContent = `${entry.errors[at].toLocaleString("en")} of ${entry.trials.toLocaleString("en")}`;
        bar.hidden = shown.length === 1;
        bar.style.width = `${(100 * rate(entry)) / largest}%`;
      }
    }
  }

  function settle() {
    show();
    moved(thresholds[input.valueAsNumber]);
  }

  input.addEventListener("input", show);
  input.addEventListener("change", settle);
  for (const stop of stops) {
    stop.addEventListener("click", () => {
      input.value = stop.value;
      settle();
    });
  }
  const first = slider.querySelector("[data-first]")?.value ?? input.value;
  slider.hidden = false;
  return (threshold) => {
    input.value = thresholds.includes(threshold) ? thresholds.indexOf(threshold) : first;
    show();
  };
}
