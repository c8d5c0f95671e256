// The live page's plots, on recordings that would mislead a simpler one.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { at, launchBrowser, openPage, openTab, press, textOf } from "./browser.js";
import { fileUrl, pageData, report } from "./harness.js";
import { lua, reportOf, serve, startLua, until } from "./recordings.js";

const browser = await launchBrowser();
const marking = (frames) => `for _ = 1, ${frames} do sleep(0.01) profiler.frame_mark() end`;
const plot = (page, title) => page.locator(`[aria-label='${title}']`);
const untilText = (page, selector, pattern) =>
  until(async () => pattern.test(await textOf(page, selector)));

/** Serves a folder, and gives the page with a way to ask what a plot has drawn. */
async function watch(context, folder) {
  const { server, url } = await serve(context, folder);
  const { page, faults } = await openPage(browser, url);
  context.after(() => page.close());
  await page.evaluate(() => {
    const { prototype } = globalThis.Dygraph;
    const { updateOptions } = prototype;
    prototype.updateOptions = function (options) {
      updateOptions.call(this, options);
      this.graphDiv.closest(".plot").drawn = {
        rows: options.file,
        colours: options.colors,
        range: this.xAxisRange(),
      };
    };
  });
  const drawn = async (title) => {
    await until(() => plot(page, title).evaluate((element) => element.drawn?.rows.length > 1));
    return plot(page, title).evaluate((element) => element.drawn);
  };
  return { server, url, page, faults, drawn };
}

await test("two processes of one name are a worker each, with colours that stay", async (t) => {
  const flags = [
    "--profile-record=two",
    "--profile-max-file-size=4K",
    "--profile-max-total-size=48K",
  ];
  const pids = [1, 2].map(() => startLua(t, flags, marking("math.huge")).child.pid);
  const { page, drawn, faults } = await watch(t, "two");
  await until(async () => (await drawn("Frame time")).colours.length === 2);
  const legend = () => page.locator(".plot .legend").innerHTML();
  const [first, segments] = [await legend(), fs.readdirSync("two")];
  await until(() => fs.readdirSync("two").every((name) => !segments.includes(name)));
  assert.equal(await legend(), first);
  assert.match(
    await textOf(page, "[aria-label='Frame time'] .readout"),
    /^perilune \(process \d+\)/,
  );

  await page.getByLabel("Worker").selectOption(`perilune (process ${pids[1]})`);
  await until(async () => (await drawn("Frame time")).colours.length === 1);
  const link = () => page.getByRole("link", { name: "Full report" }).getAttribute("href");
  await until(async () => (await link()).includes(`process=${pids[1]}`));
  await page.getByLabel("Weight").selectOption("cpu");
  await page.reload();
  await until(async () => (await page.getByLabel("Weight").inputValue()) === "cpu");
  assert.equal(await page.getByLabel("Worker").inputValue(), `perilune (process ${pids[1]})`);
  assert.deepEqual(faults, []);
});

await test("every spike is drawn, labels differ, and no metric vanishes", async (t) => {
  lua(
    ["--profile=metrics", "--profile-record=spikes"],
    `for step = 1, 20500 do
      profiler.metric("queue", step % 500 == 250 and 1000 or 1)
      profiler.metric("large", 123456789 + step % 101)
      if step == 1 then for i = 1, 48 do profiler.metric("x" .. i, i) end end
      if step == 9000 then local _ = ("x"):rep(53 << 20) _ = nil collectgarbage() end
      profiler.frame_mark()
    end`,
  );
  const { page, drawn, faults } = await watch(t, "spikes");
  const { rows } = await drawn("queue");
  assert.equal(rows.filter(([, value], i) => value === 1000 && rows[i - 1][1] !== 1000).length, 41);
  assert.ok((await drawn("heap_bytes")).rows.some(([, value]) => value >= 53 << 20));
  const labels = await plot(page, "large").locator(".dygraph-axis-label-y").allTextContents();
  assert.ok(
    labels.length > 1 && new Set(labels).size === labels.length && /^123,456,\d+$/.test(labels[0]),
    String(labels),
  );
  assert.equal(await page.getByRole("cell", { name: "x9", exact: true }).count(), 1);
  assert.deepEqual(faults, []);
});

await test("a restart leaves a gap and a mark, and a dead server is not live", async (t) => {
  const { server, url, page, drawn } = await watch(t, "later");
  await untilText(page, "#live-state", /^Waiting/);
  lua(["--profile-record=later"], marking(20));
  lua(["--profile-record=later"], marking(20));
  await until(async () =>
    (await drawn("Frame time")).rows.some(([, value]) => Number.isNaN(value)),
  );
  assert.equal((await (await fetch(`${url}data/frames`)).json()).frames.restarts.length, 1);

  const [segment] = fs.readdirSync("later");
  const damaged = `later/${segment.replace(/-\d+\.plcap.*/, "-1.plcap")}`;
  fs.writeFileSync(damaged, "not a capture at all");
  await untilText(page, "header .warning", /-1\.plcap/);
  fs.rmSync(damaged);
  await page.locator("header .warning").waitFor({ state: "hidden" });
  server.child.kill("SIGKILL");
  await untilText(page, "#live-state", /^Disconnected/);
  assert.equal(await page.locator(".is-live").count(), 0);
});

await test("one slow frame among many", async (suite) => {
  lua(
    ["--profile-record=slow"],
    `local function nest(depth, work) if depth == 0 then work() else nest(depth - 1, work) end end
    local function idle() sleep(0.002) end
    local function hitch() local _ <close> = profiler.zone("load") profiler.zone_text("level 2") sleep(1) end
    local function burn() local stop = os.clock() + 0.1 while os.clock() < stop do end end
    for step = 1, 300 do
      if step == 150 then hitch() elseif step == 200 then burn() else nest(30, idle) end
      profiler.metric("step", step) profiler.frame_mark()
    end`,
  );
  const { page, drawn, faults } = await watch(suite, "slow");
  const graph = page.locator(".frame-stacks .scroller");
  const status = ".frame-stacks .status";
  const whole = (await drawn("Frame time")).range;

  await suite.test("the flame graph keeps its place as the page refreshes", async () => {
    await untilText(page, status, /Total/);
    await graph.evaluate((element) => (element.scrollTop = 100));
    for (let i = 0; i < 2; i++) await page.waitForResponse(/data\/stacks/);
    assert.equal(await graph.evaluate((element) => element.scrollTop), 100);
    await graph.evaluate((element) => (element.scrollTop = 0));
    await graph.locator("canvas").click(at(5, 1));
    assert.match(await textOf(page, status), /^(?!\(root\))/);
  });

  await suite.test("opening it undoes the zoom, and keys go to its neighbours", async () => {
    await press(page, "Slowest frame");
    await untilText(page, "#chosen", /^Frame 150: /);
    assert.match(await textOf(page, status), /^\(root\)/);
    await page.keyboard.press("n");
    await untilText(page, "#chosen", /^Frame 151: /);
    await page.keyboard.press("p");
    await untilText(page, "#chosen", /^Frame 150: /);
  });

  await suite.test("its clock times are those of --from and --to", async () => {
    const remark = await textOf(page, ".frame-stacks .remark");
    const [, from, to] = remark.match(/cover ([\d:.]+) to ([\d:.]*\d)/);
    for (const flags of [remark.match(/--from.*/)[0].split(" "), ["--from", from, "--to", to]]) {
      assert.equal(reportOf("slow", ...flags).frames.slowest[0].index, 150);
    }
  });

  await suite.test("the slowest frames have their metrics, by wall or CPU time", async () => {
    const first = () => page.locator(".frame-list tbody tr").first().innerText();
    assert.match(await first(), /^150\s.*step 150$/s);
    await page.getByLabel("Rank by").selectOption("busiest");
    assert.match(await first(), /^200\s.*step 200$/s);
    await press(page, "load: level 2");
    await untilText(page, "#chosen", /^level 2: /);
  });

  await suite.test("zooming out while paused stays where it was", async () => {
    await press(page, "Pause");
    lua(["--profile-record=slow"], marking(20));
    const area = plot(page, "Frame time").locator(".plot-area");
    await area.dragTo(area, {
      sourcePosition: { x: 120, y: 50 },
      targetPosition: { x: 700, y: 52 },
    });
    await until(async () => (await drawn("Frame time")).range[0] > whole[0]);
    await area.dblclick();
    await until(async () => (await drawn("Frame time")).range[0] === whole[0]);
    assert.deepEqual((await drawn("Frame time")).range, whole);
    assert.match(await textOf(page, "#live-state"), /^Paused/);
  });

  await suite.test("a report's range says what its stacks cover", async () => {
    report("slow", "-o", "slow.html");
    const [{ start, duration }] = pageData("slow.html").frames.slowest;
    const address = `${fileUrl("slow.html")}#range=${start + duration - 1e7}_${start + duration + 1e7}`;
    const opened = await openPage(browser, address, { allowed: fileUrl("slow.html") });
    await openTab(opened.page, "Frames");
    assert.match(await textOf(opened.page, status), /Total 1\.\d+ s/);
    assert.match(await textOf(opened.page, ".frame-stacks .remark"), /^The stacks cover /);
    assert.deepEqual(opened.faults, []);
  });

  await suite.test("a frame whose segment is gone says so", async () => {
    for (const name of fs.readdirSync("slow")) fs.rmSync(`slow/${name}`);
    await press(page, "Slowest frame");
    await untilText(page, status, /^Deleted/);
  });
  assert.deepEqual(faults, []);
});

await browser.close();
