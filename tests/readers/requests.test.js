// Zones as requests, and waits, on the guide's server of 10,000 requests.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, openTab, pageChecks, press, textOf } from "./browser.js";
import { attempt, convert, readJson, record, recordCode, report, root, run } from "./harness.js";

const server = "examples/guide/server.lua";
const recorders = {
  vm: () => record("vm", [], server),
  agent: () =>
    run("perilune-run", "--profile-out=agent.plcap", "--", "lua5.4", `${root}/${server}`),
};
// On a busy machine the burn, and each request that it holds up, may outlast the wait.
for (const [name, recordServer] of Object.entries(recorders)) {
  for (let tries = 0; tries < 5; tries++) {
    recordServer();
    if (readJson(convert(name, ".json")).zones[0].slowest[0].text === "GET /cart/7000") break;
  }
}

for (const name of ["vm", "agent"]) {
  await test(`the request that waited and the one that burned come first (${name})`, () => {
    const [zone] = readJson(convert(name, ".json")).zones;
    assert.deepEqual([zone.name, zone.count], ["request", 10000]);
    assert.ok(zone.p50_ns <= zone.p99_ns && zone.p99_ns < zone.max_ns);
    // On a busy machine the burn may take the longer.
    const [burned, waited] = zone.slowest.slice(0, 2).sort((a, b) => a.text.localeCompare(b.text));
    assert.deepEqual(
      [burned.text, burned.line, waited.text, waited.line],
      ["GET /cart/3005", 12, "GET /cart/7000", 6],
    );
    assert.ok(waited.duration_ns >= 790e6 && waited.running_ns < waited.duration_ns / 2);
    assert.ok(burned.running_ns > burned.duration_ns / 2);
    assert.match(
      report(`${name}.plcap`, "--view", "zones"),
      /GET \/cart\/7000 +\S*server.lua:6 +cqueues.sleep/,
    );
  });
}

await test("a request that is still hanging at the end is named", () => {
  const script = (ending) => `local profiler = require "perilune.profiler"
    local function request(text, work) profiler.zone("request", function()
      profiler.zone_text(text) work()
    end) end
    request("GET /quick", os.clock)
    local hanging = coroutine.wrap(request)
    hanging("GET /hangs", coroutine.yield)
    local deadline = os.clock() + 0.6
    repeat until os.clock() > deadline
    ${ending}`;
  const note = /a run of the zone request \(GET \/hangs\) was still open after \d{3,} ms/;
  for (const [[program, ...words], ending, isNamed] of [
    [["perilune"], "", true],
    [["perilune", "--profile=trace"], "", true],
    [["perilune"], `os.execute "kill -TERM $PPID; exec sleep 1 >&- 2>&-"`, true],
    [["perilune-run", "lua5.4"], "", true],
    [["perilune"], "hanging()", false],
  ]) {
    attempt(program, ["--profile-out=hanging.plcap", ...words, "-e", script(ending)]);
    const view = report("hanging.plcap", "--view", "zones");
    assert.equal(note.test(view), isNamed, `${program} ${words} ${ending}\n${view}`);
  }
});

await test("waits are at the user's own line, and not the library's", () => {
  const [wait] = readJson(convert("vm", ".json")).waits;
  assert.deepEqual([wait.source, wait.line, wait.count], ["server.lua", 6, 10000]);
  assert.ok(wait.max_ns >= 790e6);
  assert.equal(readJson(convert("agent", ".json")).waits, undefined);
});

await test("a merge across VMs warns in the terminal, once", () => {
  const { stderr } = attempt("perilune-report", ["vm.plcap", "agent.plcap"]);
  assert.equal(stderr.match(/warning: the profile adds up runs on different VMs/g)?.length, 1);
});

await test("merging adds the counts, and a capture of a capture loses nothing", () => {
  report("vm.plcap", "vm.plcap", "-o", "twice.json");
  const { zones, waits } = readJson("twice.json");
  assert.deepEqual([zones[0].count, waits[0].count], [20000, 20000]);
  report("vm.plcap", "-o", "again.plcap");
  assert.deepEqual(readJson(convert("again", ".json")), readJson(convert("vm", ".json")));
});

await test("a name for each request stays bounded, and says so", () => {
  recordCode(
    "names",
    [],
    `local profiler = require "perilune.profiler"
    for i = 1, 5000 do profiler.zone("GET /" .. i, profiler.zone_text, ("x"):rep(5000)) end`,
  );
  const { zones, notes } = readJson(convert("names", ".json"));
  assert.ok(
    zones.length <= 1025 &&
      zones.every(({ slowest }) => slowest.length <= 10 && slowest[0].text.length <= 1024),
  );
  assert.equal(
    zones.reduce((sum, { count }) => sum + count, 0),
    5000,
  );
  assert.ok(notes.some(({ text }) => /zone/.test(text)));
});

await test("in the page", async (suite) => {
  const check = await pageChecks(suite);
  await check(
    "a slow run opens to its stacks, its line and its time",
    convert("vm", ".html"),
    async (page) => {
      await openTab(page, "Zones");
      await press(page, "request: GET /cart/3005");
      assert.match(await textOf(page, "#run"), /^GET \/cart\/3005: /);
      await page.getByRole("tabpanel").locator("canvas").click(at(20, 2));
      assert.match(await textOf(page, ".frame-stacks .status"), /^render/);
      const row = page.getByRole("row", { name: "GET /cart/3005" });
      await row.getByTitle("Show on the timeline").click();
      assert.match(page.url(), /view=Timeline.*window=\d+_\d+/);
      await page.goBack();
      await press(row, "server.lua:12");
      assert.match(await textOf(page, ".listing [aria-current]"), /while os.clock/);
    },
  );
});
