// The browser's side of `Live`: the pane's width, values under the pointer, and a lost kernel.

const STOPPED = {
  lab: "Python has stopped, so these controls do nothing. Choose Run → Run All Cells.",
  page: "The server has stopped, so this page no longer responds. Start it again, and reload.",
};

const onPage = () => "voila" in document.body.dataset;

function tell(model, name, value) {
  if (model.get(name) === value || model.widget_manager.kernel?.isDisposed !== false) return;
  model.set(name, value);
  model.save_changes();
}

// ipywidgets gives a slider's handle no name for screen readers.
function nameSliders() {
  for (const handle of document.querySelectorAll(".widget-slider .noUi-handle:not([aria-label])")) {
    const label = handle.closest(".widget-slider").querySelector(".widget-label").textContent;
    if (label.trim()) handle.setAttribute("aria-label", label);
  }
}

function showValues(model, panel, tip, signal) {
  let pointer = null;
  const show = () => {
    tip.hidden = true;
    const chart = pointer?.target;
    const values = model.get("values")[[...panel.querySelectorAll(".catlab-chart")].indexOf(chart)];
    if (!values) return;
    const box = chart.getBoundingClientRect(), scale = box.width / chart.naturalWidth;
    const x = (pointer.clientX - box.left) / scale, y = (pointer.clientY - box.top) / scale;
    let nearest = null, least = Infinity;
    for (const value of values) {
      const [left, top, right, bottom] = value;
      const distance = Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0));
      if (distance <= least) [nearest, least] = [value, distance];
    }
    if (!nearest) return;
    const [left, top, right, bottom, text] = nearest, origin = tip.parentElement.getBoundingClientRect();
    const middle = box.left + (scale * (left + right)) / 2 - origin.left;
    tip.firstChild.textContent = text.replaceAll("; ", "\n");
    tip.style.left = `${middle}px`;
    tip.style.top = `${box.top + (scale * (top + bottom)) / 2 - origin.top}px`;
    tip.classList.toggle("catlab-leftward", middle > origin.width / 2);
    tip.hidden = false;
  };
  const follow = (event) => {
    pointer = event;
    tell(model, "pointed_at", event.target.matches(".catlab-chart"));
    show();
  };
  // A finger has no hover, so it shows the value where it last touched.
  const leave = (event) => event.pointerType === "touch" || follow(event);
  panel.addEventListener("pointermove", follow, { signal });
  panel.addEventListener("pointerdown", follow, { signal });
  panel.addEventListener("pointerleave", leave, { signal });
  model.on("change:values", show);
}

// The second click of a double click, or any click before the next question, is no answer.
function takeOneAnswerEach(panel, signal) {
  const asked = () => panel.querySelector(".catlab-question");
  let answered = null;
  const guard = (event) => {
    if (!event.target.closest(".catlab-option")) return;
    if (event.detail > 1 || asked() === answered) event.stopPropagation();
    else answered = asked();
  };
  panel.addEventListener("click", guard, { capture: true, signal });
}

function warnIfStopped(kernel, panel, warning, signal) {
  let lost = false; // a kernel that has restarted no longer knows these controls
  const check = () => {
    lost ||= ["dead", "restarting", "autorestarting"].includes(kernel.status);
    const stopped = lost || kernel.connectionStatus !== "connected";
    warning.textContent = stopped ? STOPPED[onPage() ? "page" : "lab"] : "";
    for (const part of (onPage() ? document.body : panel).querySelectorAll(
      ".jupyter-widgets:not(:has(.catlab-pane), .catlab-pane)",
    )) {
      part.inert = stopped;
    }
  };
  for (const change of [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed]) {
    change.connect(check);
    signal.addEventListener("abort", () => change.disconnect(check));
  }
}

// A cell that is far from the screen has no size, so this cannot wait for one.
async function comeIntoView(model, el, signal) {
  while (!el.isConnected && !signal.aborted) await new Promise(requestAnimationFrame);
  const cell = el.closest(".jp-Cell");
  cell?.scrollIntoView();
  if (cell) undoLateScrollToEnd(cell, signal);
  tell(model, "wanted_in_view", false);
}

// "Run All Cells" scrolls to the last cell once that is laid out: on a slow computer, after us.
function undoLateScrollToEnd(cell, signal) {
  const done = new AbortController(), options = { capture: true, passive: true, signal: done.signal };
  const stop = () => done.abort();
  const undo = () => {
    const last = [...(cell.closest(".jp-Notebook")?.querySelectorAll(".jp-Cell") ?? [])].at(-1);
    if (!last || last.getBoundingClientRect().top > innerHeight) return;
    stop();
    cell.scrollIntoView();
  };
  document.addEventListener("scroll", undo, options);
  // From the reader's first move, the scrolling is theirs. To answer a question is no such move.
  for (const move of ["wheel", "touchmove", "keydown"]) document.addEventListener(move, stop, options);
  document.addEventListener("pointerdown", (event) => cell.contains(event.target) || stop(), options);
  signal.addEventListener("abort", stop);
}

function render({ model, el }) {
  const end = new AbortController();
  el.classList.add("catlab-pane");
  el.innerHTML = `<p role="alert" class="catlab-stopped"></p>
    <div role="tooltip" class="catlab-tip" hidden><span></span></div>`;
  let panel = null, resizing = null;
  const sliders = new MutationObserver(nameSliders);
  const sizes = new ResizeObserver(() => {
    if (!el.clientWidth) return; // not on the page yet, or in a hidden tab
    clearTimeout(resizing);
    resizing = setTimeout(() => el.clientWidth && tell(model, "width", el.clientWidth), panel ? 150 : 0);
    if (panel) return;
    panel = el.closest(".catlab-live");
    nameSliders();
    sliders.observe(panel.closest(".jp-OutputArea") ?? panel, { childList: true, subtree: true });
    showValues(model, panel, el.lastChild, end.signal);
    takeOneAnswerEach(panel, end.signal);
    warnIfStopped(model.widget_manager.kernel, panel, el.firstChild, end.signal);
  });
  sizes.observe(el);
  if (model.get("wanted_in_view") && !onPage()) comeIntoView(model, el, end.signal);
  return () => [end.abort(), clearTimeout(resizing), sizes.disconnect(), sliders.disconnect()];
}

export default { render };
