import { BLUE, GREEN, ORANGE, bars, data, live, menu, plot, slider } from "./figure.js";

const names = data.metagenes.map(({ genes }, a) => `${a}: ${genes.slice(0, 3).join(", ")}`);
const metagene = menu("Metagene", names, data.first);
const hour = slider("Time since exposure", data.hours, 0, " h");
const groups = { asymptomatic: BLUE, symptomatic: ORANGE };

/** The activities at time `t` of those in one group who came to that visit. */
function seenAt(activities, label, t) {
  return activities.filter((series, j) => data.labels[j] === label && series[t] !== null).map((series) => series[t]);
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

live(() => {
  const { genes, weights, activities } = data.metagenes[metagene.value];
  const [t, now] = [hour.value, data.hours[hour.value]];

  const x = { label: "hours since exposure", range: [-3, data.hours.at(-1) + 3] };
  const y = { label: "activity (thousands)", range: [0, 1.25 * Math.max(...activities.flat())] };
  const panel = plot({ title: "Activity in each volunteer", x, y });
  panel.line([[now, 0], [now, y.range[1]]], "grey", { "stroke-dasharray": "4 4", "stroke-width": 1 });
  activities.forEach((series, j) => {
    const color = groups[data.labels[j]];
    const visits = series.map((value, s) => [data.hours[s], value]).filter(([, value]) => value !== null);
    panel.line(visits, color, { "stroke-width": 1, opacity: 0.35 });
    if (series[t] !== null) panel.dot([now, series[t]], color, { r: 3 });
  });
  for (const [label, color] of Object.entries(groups)) {
    const course = data.hours.map((hours, s) => [hours, mean(seenAt(activities, label, s))]);
    panel.line(course, color, { "stroke-width": 3 });
    panel.key(label, color);
  }

  const scale = { label: "weight", range: [0, 1.05 * Math.max(...weights.flat())] };
  const title = `Gene weights at ${now} h`;
  const chart = bars({ title, names: genes, values: weights[t], x: scale, label: "gene", color: GREEN, left: 105 });
  weights[0].forEach((first, k) => chart.line([[first, k - 0.45], [first, k + 0.45]], "black"));

  const means = Object.keys(groups).map((label) => {
    const seen = seenAt(activities, label, t);
    return `${mean(seen).toFixed(1)} thousand in ${seen.length} ${label} volunteers`;
  });
  return `At ${now} hours the mean activity is ${means.join(", and ")}.`;
});
