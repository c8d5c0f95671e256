import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import memlab from "@memlab/heap-analysis";
import { launchBrowser, openPage } from "./browser.js";
import { attempt, convert, fileUrl, read, readJson, record, report } from "./harness.js";

const flags = ["--profile-heap-snapshot", "--profile-live-heap"];
record("leak", flags, "examples/guide/leak.lua", "40000");
const { retainers } = readJson(convert("leak", ".json"));

await test("the first row is the leak, with its class and its line", () => {
  assert.equal(retainers[0].path, "bus.topics.saved");
  const view = report("leak.plcap", "--view", "retainers");
  assert.match(view, /bus\.topics\.saved\n.*\n.*9,500 × Order.*\n.* allocated at leak\.lua:14\n/);
  assert.match(view, /bus\.topics\.saved and recent\b/);
});

await test("a diff names the holder and the class that grew", () => {
  record("early", flags, "examples/guide/leak.lua", "8000");
  const view = report("leak.plcap", "--diff", "early.plcap");
  assert.match(view, /Holders that changed.*\n.*\n.*\+[\d.]+ MiB +bus\.topics\.saved\n/);
  assert.match(view, /\+8,000 +Order\n/);
});

await test("a capture of a capture has the same snapshot", () => {
  report("leak.plcap", "-o", "again.plcap");
  assert.deepEqual(readJson(convert("again", ".json")).retainers, retainers);
});

await test("a snapshot that is cut short says so", () => {
  const bytes = fs.readFileSync("leak.plcap");
  fs.writeFileSync("cut.plcap", bytes.subarray(0, bytes.length / 2));
  const { stdout, stderr } = attempt("perilune-report", ["cut.plcap", "--view", "retainers"]);
  assert.match(stdout + stderr, /warning: .*cut short/);
});

const HOARD = "local hoard = { ('x'):rep(1e6) } ";

await test("a program that is killed has no snapshot, and its profile says why", () => {
  const script = `${HOARD} os.execute([[
    for i in $(seq 300); do perilune-report rec 2>&- | grep -q Wall && break; sleep 0.1; done
    kill -TERM $PPID; exec sleep 1 >&- 2>&-]])`;
  const outputs = ["--profile-out=killed.txt", "--profile-record=rec"];
  for (const [program, ...lua] of [["perilune"], ["perilune-run", "lua5.4"]]) {
    fs.rmSync("rec", { recursive: true, force: true });
    const { stderr } = attempt(program, [...flags, ...outputs, ...lua, "-e", script]);
    assert.match(
      stderr,
      /warning: there is no heap snapshot, as the program did not end by itself/,
    );
    assert.match(read("killed.txt"), /the live heap includes garbage/);
  }
});

await test("the agent says when a snapshot lacks the main chunk's variables", () => {
  for (const [lua, ending, hasThem] of [
    ["lua5.4", "", true],
    ["lua5.4", "error('stop')", false],
    ["lua5.4", "os.exit(1)", true],
    ["lua5.1", "", false],
    ["lua5.1", "os.exit(1)", true],
    ["luajit", "", false],
  ]) {
    fs.writeFileSync("hoard.lua", HOARD + ending);
    attempt("perilune-run", [flags[0], "--profile-out=hoard.plcap", lua, "hoard.lua"]);
    const view = report("hoard.plcap", "--view", "retainers");
    assert.equal(/ hoard\b[^.]/.test(view), hasThem, `${lua} ${ending}\n${view}`);
    assert.equal(view.includes("after the script had ended"), !hasThem, `${lua} ${ending}`);
  }
});

await test("memlab finds the same retained sizes", async () => {
  const heap = await memlab.getFullHeapFromFile(convert("leak", ".heapsnapshot"));
  const sizes = new Map();
  heap.edges.forEach(({ name_or_index: name, toNode }) => {
    sizes.set(name, Math.max(sizes.get(name) ?? 0, toNode.retainedSize));
  });
  for (const [path, name] of [
    ["bus.topics.saved", "saved"],
    ["recent", "recent"],
  ]) {
    assert.equal(sizes.get(name), retainers.find((row) => row.path === path).retained_bytes);
  }
});

await test("the Heap tab leads to the leak's line", async (suite) => {
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  const { page, faults } = await openPage(browser, fileUrl(convert("leak", ".html")));
  await page.getByRole("tab", { name: "Heap" }).click();
  const details = page.locator("#holder");
  assert.match(await details.innerText(), /^bus\.topics\.saved/);

  await page.getByRole("button", { name: "Order", exact: true }).click();
  assert.match(await details.innerText(), /The largest is kept by\s+\S/);
  const graph = page.getByRole("tabpanel", { name: "Heap" }).locator("canvas");
  await graph.click({ position: { x: 20, y: 3.5 * 20 } });
  assert.match(await details.innerText(), /^saved[^]*bus\.topics\.saved/);

  await page.getByRole("button", { name: "bus.topics.saved", exact: true }).click();
  await details.getByRole("button", { name: "leak.lua:24" }).click();
  assert.match(await page.locator(".listing [aria-current]").innerText(), /bus\.on\("saved"/);
  assert.deepEqual(faults, []);
});
