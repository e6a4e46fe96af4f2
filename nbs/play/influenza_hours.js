import { BLUE, GREEN, ORANGE, bars, data, live, menu, plot, slider } from "./figure.js";

const names = data.metagenes.map(({ genes }, a) => `${a}: ${genes.slice(0, 3).join(", ")}`);
const metagene = menu("Metagene", names, data.first);
const hour = slider("Time since inoculation", data.hours, 0, " h");
const groups = { asymptomatic: BLUE, symptomatic: ORANGE };

live(() => {
  const { genes, weights, activities } = data.metagenes[metagene.value];
  const [t, now] = [hour.value, data.hours[hour.value]];

  const x = { label: "hours since inoculation", range: [-3, data.hours.at(-1) + 3] };
  const y = { label: "activity (thousands)", range: [0, 1.2 * Math.max(...activities.flat())] };
  const panel = plot({ title: "Activity in each volunteer", x, y });
  panel.line([[now, 0], [now, y.range[1]]], "grey", { "stroke-dasharray": "4 4", "stroke-width": 1 });
  activities.forEach((series, j) => {
    const color = groups[data.labels[j]];
    const visits = series.map((value, s) => [data.hours[s], value]).filter(([, value]) => value !== null);
    panel.line(visits, color, { "stroke-width": 1, opacity: 0.55 });
    if (series[t] !== null) panel.dot([now, series[t]], color);
  });
  Object.entries(groups).forEach(([label, color]) => panel.key(label, color));

  const scale = { label: "weight", range: [0, Math.max(...weights.flat())] };
  const title = `Leading genes at ${now} h`;
  bars({ title, names: genes, values: weights[t], x: scale, label: "gene", color: GREEN, left: 105 });

  const means = Object.keys(groups).map((label) => {
    const seen = activities.filter((series, j) => data.labels[j] === label && series[t] !== null);
    const mean = seen.reduce((sum, series) => sum + series[t], 0) / seen.length;
    return `${mean.toFixed(1)} thousand in ${seen.length} ${label} volunteers`;
  });
  return `At ${now} hours the mean activity is ${means.join(", and ")}.`;
});
