// Times perilune-report and the HTML report on a profile of 100,000 nodes, with nothing pruned.
//
//   node bench/reports/run.js     (PERILUNE_BIN names the programs' folder; build/bin by default)

import fs from "node:fs";
import { launchBrowser, openPage } from "../../tests/readers/browser.js";
import { attempt, convert, fileUrl, record, report, sum } from "../../tests/readers/harness.js";

const ROUNDS = 5;
const NEED_OTHER_DATA = [".heapsnapshot", ".lcov"];
const KEEP_ALL = ["--max-stacks", "0"];

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

/** Each of `rounds` is {wall, cpu}, in ms. On a busy machine, CPU time is the steadier figure. */
function printRow(title, rounds, target, remark = "") {
  const column = (key) =>
    `${median(rounds.map((round) => round[key]))
      .toFixed(0)
      .padStart(5)} ms ${key}`;
  console.log(
    `${title.padEnd(17)} ${column("wall")} ${column("cpu")}   target ${target} ms  ${remark}`,
  );
}

function timeCommand(...command) {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@"';
  const { status, stderr } = attempt("bash", ["-c", script, "bash", ...command], {
    env: { ...process.env, LC_ALL: "C" },
  });
  if (status !== 0) throw new Error(stderr);
  const [wall, ...cpu] = stderr.split(" ").map((seconds) => 1000 * seconds);
  return { wall, cpu: sum(cpu) };
}

function timeConversions() {
  const extensions = report("--help")
    .split("Output formats:")[1]
    .match(/(?<=^ {2})\.\S+/gm)
    .filter((extension) => !NEED_OTHER_DATA.includes(extension));
  const times = extensions.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    extensions.forEach((extension, i) => {
      times[i].push(
        timeCommand("perilune-report", "paths.plcap", "-o", `out${extension}`, ...KEEP_ALL),
      );
    });
  }
  extensions.forEach((extension, i) => {
    printRow(
      extension,
      times[i],
      1000,
      `${(fs.statSync(`out${extension}`).size / 1e6).toFixed(1)} MB`,
    );
  });
}

/** Runs in the page. Does something, and returns the time until that has been painted. */
async function timeInPage(action) {
  const canvas = document.querySelector("canvas");
  const { left, top } = canvas.getBoundingClientRect();
  const start = action === "load" ? 0 : performance.now();
  if (action === "zoom in")
    canvas.dispatchEvent(new MouseEvent("click", { clientX: left + 5, clientY: top + 110 }));
  if (action === "zoom out") canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  if (action === "invert") document.querySelector("[aria-pressed]").click();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}

async function timePage() {
  const url = fileUrl(convert("paths", ".html", ...KEEP_ALL));
  const targets = { load: 1000, "zoom in": 100, "zoom out": 100, invert: 1000 };
  const times = Object.fromEntries(Object.keys(targets).map((action) => [action, []]));
  const browser = await launchBrowser();
  for (let round = 0; round < ROUNDS; round++) {
    const { page, faults } = await openPage(browser, url);
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable");
    let spent = 0;
    for (const action in times) {
      const wall = await page.evaluate(timeInPage, action);
      // The CPU time of the page's whole process, since it started.
      const { metrics } = await tools.send("Performance.getMetrics");
      const total = 1000 * metrics.find(({ name }) => name === "ProcessTime").value;
      times[action].push({ wall, cpu: total - spent });
      spent = total;
    }
    if (faults.length > 0) throw new Error(faults.join("\n"));
    if (round === 0) {
      const count = () =>
        JSON.parse(document.getElementById("report-data").textContent).tree.parents.length;
      console.log(`The page holds ${await page.evaluate(count)} nodes.`);
    }
    await page.close();
  }
  await browser.close();
  for (const action in times) printRow(`page: ${action}`, times[action], targets[action]);
}

record("paths", ["--profile=trace"], "bench/reports/call_paths.lua");
timeConversions();
await timePage();
