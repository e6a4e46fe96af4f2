import { BLUE, GREEN, ORANGE, PINK, data, live, menu, plot, slider } from "./figure.js";

const study = menu("Samples", data.studies.map(({ name }) => name));
const lower = slider("Angle of metagene 1", data.lower, 11, "°");
const upper = slider("Angle of metagene 2", data.upper, 8, "°");
const ray = (degrees) => [Math.cos, Math.sin].map((part) => 100 * part((degrees * Math.PI) / 180));

function drawCone(samples, fitted, angles) {
  const axis = (label) => ({ label, range: [-0.2, 10] });
  const panel = plot({ title: "The samples and your cone", x: axis("gene 1"), y: axis("gene 2"), height: 384 });
  panel.line([ray(angles[0]), [0, 0], ray(angles[1])], "none", { fill: ORANGE, "fill-opacity": 0.1 });
  [ORANGE, PINK].forEach((color, a) => {
    panel.line([[0, 0], ray(angles[a])], color, { "stroke-width": 3 });
    panel.key(`metagene ${a + 1}`, color);
  });
  samples.forEach((sample, j) => {
    panel.line([sample, fitted[j]], "black", { "stroke-width": 1 });
    panel.dot(sample, BLUE);
  });
}

function drawMap(divergence, found, angles) {
  const half = (data.lower[1] - data.lower[0]) / 2;
  const span = (values) => [values[0] - half, values.at(-1) + half];
  const x = { label: "angle of metagene 1 (degrees)", range: span(data.lower) };
  const y = { label: "angle of metagene 2 (degrees)", range: span(data.upper) };
  const panel = plot({ title: "Every cone: green is exact, dark is poor", x, y, height: 384 });
  const worst = Math.max(...divergence.flat());
  data.lower.forEach((a, i) =>
    data.upper.forEach((b, k) => {
      const loss = divergence[i][k];
      const opacity = loss ? 0.05 + 0.7 * Math.sqrt(loss / worst) : 0.5;
      panel.box(span([a]), span([b]), loss ? "black" : GREEN, { "fill-opacity": opacity });
    }),
  );
  found.forEach((pair) => panel.dot(pair, "black", { r: 2.5 }));
  panel.dot(angles, "none", { r: 8, stroke: ORANGE, "stroke-width": 3 });
}

live(() => {
  const { samples, fitted, divergence, found } = data.studies[study.value];
  const angles = [data.lower[lower.value], data.upper[upper.value]];
  const loss = divergence[lower.value][upper.value];
  drawCone(samples, fitted[lower.value][upper.value], angles);
  drawMap(divergence, found, angles);
  const exact = divergence.flat().filter((value) => value === 0).length;
  const verdict = loss ? "some samples lie outside the cone" : "this cone is an exact NMF";
  return `Divergence ${loss.toFixed(3)}: ${verdict}. Exact cones on the map: ${exact}.`;
});
