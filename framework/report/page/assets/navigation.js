// Getting about. The address holds the view, as #system=NAME&threshold=0.3&at=PART, and the page follows it.

const chooser = document.querySelector("nav select");
const panels = [...document.querySelectorAll(".system")];
const sliders = new Map();

const addressed = () => new URLSearchParams(location.hash.slice(1));
const shownPanel = () => panels.find((panel) => panel.dataset.system === addressed().get("system")) ?? panels[0];

/** A part of the system on show, or else a section of the page. */
function part(name) {
  const parts = [...(shownPanel()?.querySelectorAll("[data-part]") ?? []), ...document.querySelectorAll("section")];
  return parts.find((one) => (one.dataset.part ?? one.id) === name);
}

function addressWith(changes) {
  const view = addressed();
  for (const [key, value] of Object.entries(changes)) value === null ? view.delete(key) : view.set(key, value);
  return `#${view}`;
}

/** What scrolls to the top must stop below the navigation, which may wrap. */
function measureNavigation() {
  document.documentElement.style.setProperty("--nav", `${document.querySelector("nav").offsetHeight}px`);
}

function showView() {
  const shown = shownPanel();
  for (const panel of panels) panel.hidden = panel !== shown;
  if (chooser) chooser.value = shown.dataset.system;
  sliders.get(shown)?.(addressed().get("threshold"));
  for (const link of document.querySelectorAll("nav a")) {
    link.hidden = !part(link.dataset.at);
    link.href = addressWith({ at: link.dataset.at });
  }
  measureNavigation();
}

function scrollToAddress() {
  const view = addressed();
  (part(view.get("at")) ?? (view.has("system") ? shownPanel() : null))?.scrollIntoView();
}

/** Changes the view without a step in the browser's history. */
function keep(changes) {
  history.replaceState(null, "", addressWith(changes));
  showView();
}

for (const panel of panels) {
  const slider = panel.querySelector(".slider");
  if (slider) sliders.set(panel, startSlider(slider, (threshold) => keep({ threshold, at: "slider" })));
}

if (chooser) {
  chooser.parentNode.hidden = false;
  chooser.addEventListener("change", () => {
    keep({ system: chooser.value, threshold: null, at: null });
    scrollToAddress();
  });
}

// A link to the present address fires no hashchange, so the click does the scrolling.
addEventListener("click", (event) => event.target.closest('a[href^="#"]') && setTimeout(scrollToAddress));
addEventListener("resize", measureNavigation);
addEventListener("hashchange", showView);
addEventListener("pageshow", showView);
showView();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToAddress();

let closedOnScreen = [];
addEventListener("beforeprint", () => {
  closedOnScreen = [...document.querySelectorAll("details:not([open])")];
  for (const one of closedOnScreen) one.open = true;
});
addEventListener("afterprint", () => closedOnScreen.forEach((one) => (one.open = false)));
