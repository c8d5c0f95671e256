// Whatever was cut, dropped, estimated or not collected is said, in every output.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { openTab, pageChecks, press, textOf } from "./browser.js";
import { attempt, convert, pageData, readJson, record, recordCode, report } from "./harness.js";

const SPIN =
  "local function spin(seconds) local stop = os.clock() + seconds repeat for _ = 1, 1e4 do end until os.clock() > stop end\n";
record("trace", ["--profile=trace"], "tests/readers/workload.lua");
record("count", [], "tests/readers/workload.lua");
record("metrics", ["--profile=metrics"], "tests/readers/workload.lua");

/** The terminal, the page and the JSON must each have such a note. */
function checkNote(pattern, ...args) {
  const { stdout, stderr } = attempt("perilune-report", [
    ...args,
    "--view",
    "summary",
    "-o",
    "x.html",
    "-o",
    "x.json",
  ]);
  assert.match(stdout + stderr, pattern);
  for (const { notes } of [pageData("x.html"), readJson("x.json")]) {
    assert.match(notes.map(({ text }) => text).join("\n"), pattern);
  }
}

await test("a gate does not pass a capture that was cut short", () => {
  const bytes = fs.readFileSync("trace.plcap");
  fs.writeFileSync("cut.plcap", bytes.subarray(0, bytes.length - 200));
  fs.mkdirSync("folder");
  fs.copyFileSync("cut.plcap", "folder/cut.plcap");
  for (const [input, base] of [
    ["cut.plcap", "trace.plcap"],
    ["trace.plcap", "cut.plcap"],
    ["folder", "trace.plcap"],
  ]) {
    const { status, stderr } = attempt("perilune-report", [
      input,
      "--diff",
      base,
      "--fail-above",
      "5",
    ]);
    assert.deepEqual([status, /incomplete/.test(stderr)], [1, true], input);
  }
});

await test("what a profile lacks is said in the terminal, the page and the JSON", () => {
  checkNote(/different modes/, "trace.plcap", "--diff", "count.plcap");
  checkNote(/mode metrics keeps no stacks/, "metrics.plcap");
  checkNote(/no frame matches --focus 'absent'/, "count.plcap", "--focus", "absent");
  fs.writeFileSync("skipped.folded", "a 1\na;b 2\na;c 3\njunk\n");
  checkNote(/skipped 1 line.*25\.0%/, "skipped.folded");
  recordCode(
    "deep",
    [],
    `${SPIN}local function down(n) if n == 0 then spin(0.3) else down(n - 1) end end down(1500)`,
  );
  checkNote(/% of the time is in stacks that lack some frames/, "deep.plcap");
  recordCode("brief", ["--profile-hz=10"], "require('socket').sleep(0.15)");
  checkNote(/too few samples/, "brief.plcap");
});

await test("a figure that can't be had is refused, and no other stands in", () => {
  assert.match(
    attempt("perilune-report", ["metrics.plcap", "-o", "x.svg"]).stderr,
    /keeps no stacks/,
  );
  const lines = attempt("perilune-report", ["count.plcap", "--view", "lines", "--weight", "calls"]);
  assert.doesNotMatch(lines.stdout, /wall time/);
  assert.match(lines.stdout + lines.stderr, /calls/);
  recordCode(
    "frames",
    [],
    `${SPIN}local profiler = require "perilune.profiler"
    require("socket").sleep(1) profiler.metric("x", 1) profiler.frame_mark()
    spin(0.05) profiler.metric("x", 0 / 0) profiler.frame_mark() profiler.metric("x", 3) profiler.frame_mark()`,
  );
  assert.match(
    report("frames.plcap", "--view", "frames", "--weight", "cpu"),
    /Frames by CPU time.*\n.*\n +2 /,
  );
  const [{ mean, count, skipped }] = readJson(convert("frames", ".json")).metrics;
  assert.deepEqual([mean, count, skipped], [2, 2, 1]);
});

await test("sampled shares have a margin, and a change within it is marked", () => {
  for (const name of ["one", "two"]) recordCode(name, [], `${SPIN}spin(0.3)`);
  assert.match(report("one.plcap", "--view", "top"), /sampled, shares ±[\d.]+ points/);
  assert.match(report("one.plcap", "--diff", "two.plcap"), /~ marks a change/);
});

await test("tracks are ranked by running time", () => {
  recordCode(
    "tasks",
    ["--profile=trace"],
    `${SPIN}local function tiny() end
    for _ = 1, 20 do coroutine.wrap(function() for _ = 1, 50 do tiny() end end)() end
    local function slow() spin(0.1) end coroutine.wrap(slow)()`,
  );
  assert.ok(
    pageData(convert("tasks", ".html")).timeline.tracks.some(({ name }) =>
      name.startsWith("Calls in slow"),
    ),
  );
});

await test("in the page", async (suite) => {
  const check = await pageChecks(suite);
  const diff = convert("trace", ".html", "--diff", "count.plcap");
  await check("a diff names its base, and is no more exact than that", diff, async (page) => {
    assert.match(await textOf(page, "#base"), /count\.plcap/);
    assert.match(await textOf(page, "header"), /different modes/);
    assert.match(await textOf(page, "#accuracy"), /^(sampled|too few)/);
  });

  await check(
    "mode metrics shows the system's readings",
    convert("metrics", ".html"),
    async (page) => {
      await openTab(page, "Metrics");
      assert.match(await page.getByRole("tabpanel").innerText(), /resident_bytes/);
    },
  );

  recordCode(
    "ring",
    ["--profile=trace", "--profile-max-events=500"],
    `${SPIN}local function early() spin(0.1) collectgarbage() end
    local function tiny() end
    early() for _ = 1, 5000 do tiny() end`,
  );
  await check(
    "the timeline has the whole run, and says what the ring dropped",
    convert("ring", ".html"),
    async (page) => {
      const { timeline, functions } = pageData("ring.html");
      const spansOf = (track, name) => {
        const { subjects, durations } = timeline.tracks.find((each) => each.name === track);
        return durations.filter((_, span) => !name || functions.names[subjects[span]] === name);
      };
      assert.ok(spansOf("Calls", "<main>")[0] >= 1e8);
      assert.ok(spansOf("Samples", "early").length > 0 && spansOf("GC pauses").length > 0);
      await openTab(page, "Timeline");
      assert.match(await textOf(page, "#losses"), /dropped [\d,]+ events.*--profile-max-events/);
    },
  );

  recordCode(
    "nested",
    [],
    `local function outer()
      local function inner() for _ = 1, 3e8 do end end
      inner()
      for _ = 1, 3e8 do end
    end
    outer()`,
  );
  await check("a function's top lines are its own", convert("nested", ".html"), async (page) => {
    await press(page, "outer");
    const lines = await page
      .locator(".card", { hasText: "Top lines" })
      .locator(".link")
      .allInnerTexts();
    assert.deepEqual([lines[0], lines.includes("nested.lua:2")], ["nested.lua:4", false]);
  });

  fs.renameSync("nested.plcap", "older.plcap");
  recordCode("nested", [], "\nfor _ = 1, 1e7 do end");
  await check(
    "a function that a diff removed has no link",
    convert("nested", ".html", "--diff", "older.plcap"),
    async (page) => {
      await openTab(page, "Functions");
      const row = page.getByRole("row", { name: "inner" });
      assert.deepEqual([await row.count(), await row.locator(".link").count()], [1, 0]);
    },
  );
});
