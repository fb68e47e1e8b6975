"use strict";
// What both pages are built from. Data only ever becomes text nodes, never markup.

const colours = { blue: "#2b6cb0", grey: "#a9b2bf", amber: "#e09100", red: "#c62828", green: "#2f855a" };
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), className ? { className } : {});
  node.append(...children);
  return node;
}

const section = (title, ...children) => element("section", "", element("h2", "", title), ...children);
const count = (number) => number.toLocaleString("en-US");

function bytes(number) {
  let unit = 0;
  for (; number >= 999.5; number /= 1000) unit++;
  return `${Number(number.toPrecision(3))} ${["B", "kB", "MB", "GB", "TB", "PB"][unit]}`;
}

function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const figures = (entries) =>
  element("div", "figures", ...Object.entries(entries).map(([name, value]) =>
    element("div", "", element("b", "", value), element("span", "", name))));

// `columns` maps each heading to the cell of a row. A heading that starts with # is for numbers.
function table(rows, columns) {
  if (rows.length === 0) return element("p", "", "None.");
  const line = (tag, cell) => element("tr", "", ...Object.keys(columns).map((heading) =>
    element(tag, heading.startsWith("#") ? "number" : "", cell(heading))));
  return element("table", "", line("th", (heading) => heading.replace("#", "")),
    ...rows.map((row) => line("td", (heading) => columns[heading](row))));
}

function chart(configuration) {
  const canvas = element("canvas");
  const frame = element("div", "chart", canvas);
  return Object.assign(frame, { draw: () => new Chart(canvas, configuration) });
}
