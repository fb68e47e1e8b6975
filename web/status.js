// The status page: it draws /status.json, twice a second.

const kinds = {
  done: colours.blue, running: colours.green, retry: colours.amber, failed: colours.red, "called off": colours.grey,
};
const kindOf = (attempt) =>
  ["failed", "lost"].includes(attempt.outcome) ? "failed" : attempt.repeat ? "retry" : attempt.outcome;
const seconds = { type: "linear", min: 0, ticks: { callback: duration, maxTicksLimit: 8 } };

const slots = Object.fromEntries(["title", "progress", "failures", "workers", "largest"].map(
  (id) => [id, Object.assign(element(id === "title" ? "h1" : "div"), { id })]));
const rateFrame = chart({
  type: "line",
  data: { datasets: [{ data: [], borderColor: colours.blue, pointRadius: 0 }] },
  options: {
    plugins: { legend: { display: false } },
    scales: { x: { ...seconds }, y: { min: 0, ticks: { callback: (rate) => `${bytes(rate)}/s` } } },
  },
});
const timelineFrame = chart({
  type: "bar",
  data: {
    datasets: Object.entries(kinds).map(([label, colour], index) => ({
      label, data: [], backgroundColor: colour, grouped: false, minBarLength: 2, order: -index,
      barPercentage: index < 2 ? 0.9 : 0.45,
    })),
  },
  options: {
    indexAxis: "y",
    scales: { x: { ...seconds }, y: { type: "category" } },
    plugins: { tooltip: { callbacks: { label: (item) => item.raw.text } } },
  },
});
document.querySelector("main").replaceChildren(
  slots.title, element("section", "", slots.progress), slots.failures, section("JSON written", rateFrame),
  section("Attempts", timelineFrame, element("p", "", "The latest ones, from handing out to their end. A long bar is a straggler.")),
  section("Workers", slots.workers), section("Largest buckets", slots.largest));
const [rates, timeline] = [rateFrame.draw(), timelineFrame.draw()];

function drawCharts({ status, samples, attempts }) {
  rates.data.datasets[0].data = samples.slice(1).map((sample, i) => ({
    x: sample.seconds,
    y: Math.max(0, (sample.json_bytes - samples[i].json_bytes) / (sample.seconds - samples[i].seconds)),
  }));
  timeline.data.labels = [...new Set(attempts.map((attempt) => attempt.worker))].sort();
  for (const dataset of timeline.data.datasets) {
    dataset.data = attempts.filter((attempt) => kindOf(attempt) === dataset.label).map((attempt) => ({
      x: [attempt.start, attempt.end], y: attempt.worker, text: `${attempt.bucket}: ${attempt.outcome}`,
    }));
  }
  timelineFrame.style.height = `${Math.min(700, 100 + 36 * timeline.data.labels.length)}px`;
  for (const each of [rates, timeline]) {
    each.options.scales.x.max = Math.max(1, status.seconds);
    each.update();
  }
}

function draw(detail) {
  const { status } = detail;
  document.title = `${Math.floor(100 * status.fraction_done)}% ${status.job}`;
  slots.title.textContent = `${status.job}: ${status.state}`;
  slots.progress.replaceChildren(
    Object.assign(element("progress"), { value: status.fraction_done }),
    figures({
      "files done": `${count(status.files_done)} of ${count(status.files)}`,
      "JSON": bytes(status.json_bytes),
      "stored": bytes(status.stored_bytes),
      "a second": bytes(status.json_bytes_per_second),
      "left": "seconds_left" in status ? duration(status.seconds_left) : "unknown",
    }));
  const failures = section("Failures", table(status.failures.slice(0, 10), {
    "Bucket": (failure) => failure.bucket,
    "State": (failure) => (failure.given_up ? "given up" : "to be retried"),
    "Last error, and the command that reruns it": (failure) =>
      element("div", "", `${failure.errors.at(-1)}\n`, element("code", "", failure.rerun)),
  }), element("p", "", status.failures.length > 10 ? "fanjoin status lists more." : ""));
  failures.className = "alert";
  // Redrawing would undo a selection that someone is about to copy.
  if (!slots.failures.contains(getSelection().anchorNode) || getSelection().isCollapsed) {
    slots.failures.replaceChildren(...(status.failures.length > 0 ? [failures] : []));
  }
  slots.workers.replaceChildren(table(status.workers, {
    "Worker": (worker) => worker.name + (worker.set_aside ? " (set aside)" : ""),
    "#Threads": (worker) => count(worker.threads),
    "#Done": (worker) => count(worker.files_done),
    "#Holds": (worker) => count(worker.holding),
    "Such as": (worker) => worker.buckets.join("\n"),
  }));
  slots.largest.replaceChildren(table(detail.largest, {
    "Bucket": (bucket) => bucket.bucket,
    "#Estimated JSON": (bucket) => bytes(bucket.json_bytes),
  }));
  drawCharts(detail);
}

async function refresh() {
  const reply = await fetch(`${location.origin}/status.json`).then((response) => response.json(), () => null);
  setTimeout(refresh, 500);
  if (reply) draw(reply);
  else slots.title.textContent = "No answer: the run has ended, or is restarting";
}
refresh();
