// Shows each chart's state for the sliders' position. sliders.py has worked them all out.
const COLOURS = ["#0b4f80", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"];
const POINTS = ["circle", "rect", "rectRot", "triangle", "cross", "star"];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = "#333";
Chart.defaults.font.family = "system-ui, sans-serif";

const colour = (number) => COLOURS[number % COLOURS.length];
const told = (value, chance) =>
  chance ? `${+(100 * value).toPrecision(3)}%` : (+value.toPrecision(4)).toLocaleString("en");

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function newChart(figure, live, panel, height) {
  const box = add(figure.querySelector(".panels"), "div");
  box.style.height = `${height}rem`;
  const canvas = add(box, "canvas");
  canvas.role = "img";
  canvas.ariaLabel = `${panel.label}, by ${live.across}`;
  const upright = live.type === "line";
  const stacked = live.type === "stack";
  const along = { title: { display: true, text: live.across }, grid: { display: false }, stacked };
  const whole = upright && live.x.every(Number.isInteger);
  if (upright) Object.assign(along, { type: "linear", bounds: "data", ticks: whole ? { precision: 0 } : {} });
  const value = {
    title: { display: !stacked, text: panel.label },
    beginAtZero: true,
    stacked,
    max: stacked ? 1 : undefined,
    ticks: { callback: (each) => told(each, panel.chance), maxTicksLimit: 6 },
  };
  const label = (item) => `${item.dataset.label}: ${told(item.parsed[upright ? "y" : "x"], panel.chance)}`;
  return new Chart(canvas, {
    type: upright ? "line" : "bar",
    data: { datasets: [] },
    options: {
      indexAxis: upright ? "x" : "y",
      scales: upright ? { x: along, y: value } : { x: value, y: along },
      interaction: { mode: "nearest", intersect: false },
      plugins: {
        legend: { position: "bottom", onClick: null, labels: { boxWidth: 14, filter: (item, data) => item.text && data.datasets.length > 1 } },
        tooltip: { callbacks: { label }, filter: (item) => item.dataset.label },
      },
    },
  });
}

function curves(live, panel, now, usual) {
  const points = (ys) => ys.map((y, at) => ({ x: live.x[at], y }));
  const faint = (label, ys, borderDash) => ({ label, data: points(ys), borderColor: "#707070", borderWidth: 1, borderDash, pointRadius: 0, backgroundColor: "white" });
  const area = (label, low, high, backgroundColor) => [
    { label: "", data: points(low), borderWidth: 0, pointRadius: 0 },
    { label, data: points(high), borderWidth: 0, pointRadius: 0, fill: "-1", backgroundColor },
  ];
  const [low, high] = panel.band ?? [null, null];
  const misses = (y) => y !== null && ((low !== null && y < low) || (high !== null && y > high));
  const sets = now.y.map((ys, line) => ({
    label: live.lines[line],
    data: points(ys),
    borderColor: colour(line),
    backgroundColor: colour(line),
    pointBackgroundColor: ys.map((y) => (misses(y) ? "white" : colour(line))),
    pointBorderColor: ys.map((y) => (misses(y) ? "#c1121f" : colour(line))),
    pointStyle: POINTS[line % POINTS.length],
    pointRadius: ys.length > 25 ? 0 : 3.5,
    borderWidth: 2,
  }));
  now.low?.forEach((ys, line) => sets.push(...area(line ? "" : live.spread, ys, now.high[line], `${colour(line)}22`)));
  if (panel.band) {
    const seen = now.y.flat().filter((y) => y !== null);
    const level = (y) => live.x.map(() => y);
    sets.push(...area("Target", level(low ?? Math.min(0, ...seen)), level(high ?? Math.max(low, ...seen)), "#009e7333"));
  }
  if (now !== usual) {
    usual.y.forEach((ys, line) => sets.push(faint(line ? "" : "Before the sliders moved", ys, [2, 3])));
    return sets;
  }
  for (const [title, lines] of Object.entries(panel.against)) {
    lines.forEach((ys, line) => sets.push(faint(line ? "" : title, ys, [6, 3])));
  }
  Object.entries(panel.marks).forEach(([label, [x, y]], at) =>
    sets.push({ label, data: [{ x, y }], pointStyle: POINTS[(at + 2) % 4], pointRadius: 7, backgroundColor: "#f0e442", borderColor: "#1a1a1a", borderWidth: 1, order: -1 }));
  return sets;
}

function bars(live, panel, now, usual) {
  const sets = now.y.map((data, line) => ({ label: live.lines[line], data, backgroundColor: colour(line) }));
  const others = now === usual ? panel.against : { "Before the sliders moved": usual.y };
  for (const [label, lines] of Object.entries(others)) {
    if (lines.length === 1) sets.push({ label, data: lines[0], backgroundColor: "#bbb" });
  }
  return sets;
}

function fillMatrix(box, live, panel, now) {
  box.replaceChildren();
  add(box, "h4", panel.label);
  const table = add(box, "table");
  const head = add(table, "thead");
  const group = add(head, "tr");
  add(group, "td");
  add(group, "th", live.by, "group").colSpan = live.lines.length;
  const names = add(head, "tr");
  add(names, "th", live.across);
  live.lines.forEach((name) => add(names, "th", name, "number"));
  const seen = now.y.flat().filter((y) => y !== null);
  const [low, high] = panel.chance ? [0, 1] : [Math.min(...seen), Math.max(...seen)];
  const body = add(table, "tbody");
  live.x.forEach((name, at) => {
    const row = add(body, "tr");
    add(row, "th", name);
    now.y.forEach((ys, line) => {
      const share = ys[at] === null ? 0 : (ys[at] - low) / (high - low || 1);
      const hue = panel.good === false ? "213 94 0" : "40 120 190";
      add(row, "td", now.text[line][at], "number").style.background = `rgb(${hue} / ${0.6 * share})`;
    });
  });
}

// Gives a function that shows one of a figure's states.
function painter(figure, live) {
  if (live.type === "table") {
    const cells = figure.querySelectorAll("tbody td");
    const written = [...cells].map((cell) => cell.textContent);
    return (state, usual) => (state === usual ? written : state.flat()).forEach((text, at) => (cells[at].textContent = text));
  }
  if (live.type === "matrix") {
    const boxes = live.panels.map(() => add(figure.querySelector(".panels"), "div", "", "wide"));
    return (state) => boxes.forEach((box, at) => fillMatrix(box, live, live.panels[at], state.panels[at]));
  }
  const rows = live.x.length * live.lines.length;
  if (live.type === "stack") {
    const chart = newChart(figure, live, live.panels[0], 6 + 1.5 * rows);
    const named = (x) => live.lines.map((line) => (live.lines.length > 1 ? `${x}, ${line}` : x));
    chart.data.labels = live.x.flatMap(named);
    return (state) => {
      chart.data.datasets = state.panels.map(({ y }, at) => ({
        label: live.panels[at].label,
        data: live.x.flatMap((_, place) => y.map((ys) => ys[place])),
        backgroundColor: colour(at),
      }));
      chart.update();
    };
  }
  const charts = live.panels.map((panel) => newChart(figure, live, panel, live.type === "line" ? 17 : 6 + 1.6 * rows));
  return (state, usual) =>
    charts.forEach((chart, at) => {
      if (live.type === "bar") chart.data.labels = live.x;
      const sets = live.type === "bar" ? bars : curves;
      chart.data.datasets = sets(live, live.panels[at], state.panels[at], usual.panels[at]);
      chart.update();
    });
}

for (const section of document.querySelectorAll("section")) {
  const inputs = [...section.querySelectorAll(".sliders input")];
  const labelOf = (input) => input.parentElement.firstChild.firstChild.textContent.slice(0, -2);
  const updates = [...section.querySelectorAll("[data-live]")].map((figure) => {
    const live = JSON.parse(figure.dataset.live);
    const own = live.sliders.map((name) => inputs.find((input) => input.name === name));
    const stateAt = (key) => live.states[own.reduce((at, input) => at * (+input.max + 1) + +input[key], 0)];
    const [paint, answer, note] = [painter(figure, live), figure.querySelector(".answer"), figure.querySelector(".note")];
    const [written, noted] = [answer?.textContent, note.textContent];
    return () => {
      const [state, usual] = [stateAt("value"), stateAt("defaultValue")];
      paint(state, usual);
      const moved = inputs.filter((input) => input.value !== input.defaultValue);
      const ignored = moved.filter((input) => !own.includes(input)).map(labelOf);
      if (answer) answer.textContent = state === usual ? written : state.answer;
      note.textContent = state === usual ? noted : "At the sliders’ values, with all else as the rules have it.";
      if (ignored.length) note.textContent += ` This does not follow the slider for: ${ignored.join("; ")}.`;
    };
  });
  const update = () => {
    for (const input of inputs) {
      const stop = JSON.parse(input.dataset.stops)[input.value];
      input.parentElement.querySelector("output").value = input.ariaValueText = stop;
    }
    updates.forEach((each) => each());
  };
  section.addEventListener("input", update);
  section.addEventListener("reset", () => setTimeout(update));
  update();
}
