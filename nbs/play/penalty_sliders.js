import { BLUE, GREEN, ORANGE, PINK, bars, data, live, plot, slider } from "./figure.js";

const sliders = Object.entries(data.strengths).map(([name, values]) => slider(name, values));
const hues = [BLUE, ORANGE, GREEN];

function drawMetagenes(title, W) {
  const [times, genes] = [W.length, W[0].length];
  const place = (a, t) => a * (times + 1) + t;
  const ticks = hues.flatMap((_, a) => W.map((_, t) => [place(a, t), t + 1]));
  const x = { label: "time, within each of the three metagenes", range: [-1, place(hues.length, -1)], ticks };
  const rows = W[0].map((_, i) => [i, i + 1]).filter(([i]) => i % 4 === 0);
  const panel = plot({ title, x, y: { label: "gene", range: [genes - 0.5, -0.5], ticks: rows } });
  W.forEach((slice, t) =>
    slice.forEach((weights, i) =>
      weights.forEach((percent, a) => {
        const style = { "fill-opacity": Math.sqrt(percent / 100) };
        panel.box([place(a, t) - 0.5, place(a, t) + 0.5], [i - 0.5, i + 0.5], hues[a], style);
      }),
    ),
  );
}

live(() => {
  const { W, measures } = sliders.reduce((fits, { value }) => fits[value], data.fits);
  drawMetagenes("True metagenes", data.truth.W);
  drawMetagenes("Fitted metagenes", W);
  const [names, x] = [data.measures, { label: "value", range: [-0.03, 1.03] }];
  const title = "Measures (black: the truth)";
  const panel = bars({ title, names, values: measures, x, label: "measure", color: PINK, left: 150 });
  data.truth.measures.forEach((value, k) => panel.line([[value, k - 0.45], [value, k + 0.45]], "black"));
  return `${names.map((name, k) => `${name} ${measures[k].toFixed(3)}`).join("; ")}.`;
});
