import { BLUE, ORANGE, button, data, live, menu, plot, slider } from "./figure.js";

const setting = menu("Penalties", data.settings.map(({ name }) => name));
const start = slider("Starting point", data.starts, 3);
const stepDown = button("Step down");
let taken = 0;
stepDown.addEventListener("click", () => taken++);
for (const control of [setting, start]) control.addEventListener("input", () => (taken = 0));

const bound = ([c0, c1, c2, c4], w) => c0 + c1 * Math.log(w) + c2 * w ** 2 + c4 * w ** 4;

live(() => {
  const { curve, paths } = data.settings[setting.value];
  const path = paths[start.value];
  const [here, next] = path.slice(taken);
  const [low, high] = [Math.min(...curve), Math.max(curve[0], path[0].value)];
  const [ceiling, top] = [high + 0.1 * (high - low), high + 0.5 * (high - low)];
  const y = { label: "objective", range: [low - 0.08 * (high - low), top] };
  stepDown.disabled = taken === path.length - 2;

  const x = { label: "the free weight w", range: [0, data.grid.at(-1)] };
  const panel = plot({ title: "The objective and its bound", x, y });
  panel.line(data.grid.map((w, k) => [w, curve[k]]), "black");
  panel.line(data.grid.map((w) => [w, bound(here.bound, w)]), BLUE);
  panel.box([0.005, x.range[1]], [ceiling, 2 * top], "white"); // keeps the curves off the key
  const bottom = [next.w, bound(here.bound, next.w)];
  panel.line([bottom, [next.w, next.value]], BLUE, { "stroke-dasharray": "3 3" });
  path.slice(0, taken).forEach(({ w, value }) => panel.dot([w, value], "grey", { r: 2.5 }));
  panel.dot(bottom, BLUE);
  panel.dot([here.w, here.value], ORANGE, { r: 6 });
  panel.key("objective F", "black");
  panel.key("bound f, and its lowest point", BLUE);
  panel.key("current point", ORANGE);

  const record = plot({ title: "The descent so far", x: { label: "step", range: [0, path.length - 2] }, y });
  const history = path.slice(0, taken + 1).map(({ value }, s) => [s, value]);
  record.line([[0, low], [path.length, low]], "grey", { "stroke-dasharray": "5 4", "stroke-width": 1 });
  record.key("dashed: the minimum of F", "#555");
  record.line(history, ORANGE);
  history.forEach((point) => record.dot(point, ORANGE));

  const [now, promised, reached] = [here.value, bottom[1], next.value].map((value) => value.toFixed(3));
  return `At w = ${here.w.toFixed(3)} the objective is ${now}. The bound is lowest at w = ${next.w.toFixed(3)},
    where it is ${promised}. The objective there is ${reached}.`;
});
