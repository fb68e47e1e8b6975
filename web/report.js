// The report on one output, and what changed since an earlier one.

const report = JSON.parse(document.getElementById("data").textContent);
const { changes } = report;

function shift({ before, after }) {
  if (before === 0 || after === 0) return before === after ? "same" : before === 0 ? "new" : "gone";
  const percent = (100 * (after - before)) / before;
  return percent === 0 ? "same" : `${percent > 0 ? "+" : ""}${percent.toFixed(1)}%`;
}
const shifts = (rows, name, format) => table(rows, {
  [name]: (row) => row.name,
  "#Before": (row) => format(row.before),
  "#Now": (row) => format(row.after),
  "#Change": shift,
});

const verdict = report.warnings.length > 0
  ? Object.assign(section("Look at this before you publish",
    element("ul", "", ...report.warnings.map((warning) => element("li", "", warning)))), { className: "alert" })
  : section(changes ? "No large change since the earlier output" : "Nothing stands out");
const sizes = chart({
  type: "bar",
  data: {
    labels: report.sizes.map((bin) => `under ${bytes(bin.json_bytes_below)}`),
    datasets: [{ label: "files", data: report.sizes.map((bin) => bin.files), backgroundColor: colours.blue, maxBarThickness: 80 }],
  },
  options: { plugins: { legend: { display: false } }, scales: { y: { ticks: { precision: 0 }, title: { display: true, text: "files" } } } },
});

document.title = `${report.job}: report`;
document.querySelector("main").replaceChildren(
  element("h1", "", document.title),
  verdict,
  element("section", "", figures({
    "files": count(report.files),
    "JSON": bytes(report.json_bytes),
    "stored": bytes(report.stored_bytes),
    "from first start to end": "seconds" in report ? duration(report.seconds) : "unknown",
  }), element("p", "", report.completed ? `Completed ${report.completed}.` : "")),
  ...(changes ? [
    section("Rows, against the earlier output", shifts(changes.rows, "Table", count)),
    section("Buckets, against the earlier output", figures({
      "added": count(changes.added), "gone": count(changes.gone),
      "much larger": count(changes.larger), "much smaller": count(changes.smaller),
    }), shifts(changes.buckets.slice(0, 20), "Bucket", bytes)),
  ] : []),
  section("Rows", table(report.tables, {
    "Table": (counts) => counts.table,
    "#Read": (counts) => count(counts.read),
    "#Used": (counts) => count(counts.used),
    "Dropped": (counts) => Object.entries(counts.dropped).map(([cause, rows]) => `${count(rows)}: ${cause}`).join("\n"),
  })),
  section("Notices and skipped rows", table(report.problems, {
    "Kind": (problem) => problem.severity,
    "What": (problem) => `${[problem.table, problem.column].filter(Boolean).join(", ")}: ${problem.message}`,
    "#Count": (problem) => count(problem.count),
  })),
  section("Files, by the size of their JSON", sizes),
  section("Largest files", table(report.largest, {
    "Bucket and file": (file) => element("div", "", `${Object.values(file.bucket).join(", ")}\n`, element("code", "", file.name)),
    "#JSON": (file) => bytes(file.json_bytes),
    "#Stored": (file) => bytes(file.stored_bytes),
  })),
  section("Inputs", table(report.inputs, {
    "File": (input) => input.name,
    "#Size": (input) => bytes(input.bytes),
    "Checksum (XXH3-128)": (input) => element("code", "", input.checksum),
  })));
sizes.draw();
