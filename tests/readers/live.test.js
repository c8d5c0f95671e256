import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, openPage } from "./browser.js";
import { attempt, fileUrl, report } from "./harness.js";
import { serve, startLua, until } from "./recordings.js";

// Once told to, it has one frame far slower than any that load could cause.
const GAME = `local function spin(seconds)
    local deadline = os.clock() + seconds
    while os.clock() < deadline do local _ = {} end
  end
  local function draw() spin(0.004) end
  local function hitch() spin(0.05) sleep(2) end
  local kept = {}
  for step = 1, math.huge do
    draw()
    kept[step % 50] = ("x"):rep(100000) .. step
    if os.remove("hitch") then hitch() profiler.frame_mark() print "hitched" end
    profiler.metric("score", step)
    sleep(0.02)
    profiler.frame_mark()
  end`;

function statusOf(url, options) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, options, (response) => resolve(response.resume().statusCode));
    request.on("error", reject).end();
  });
}

await test("a recording is served as it grows", async (suite) => {
  const { url, port } = await serve(suite, "live", "--allow-host", "App.Svc");
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  const { page, faults } = await openPage(browser, url);
  await page.getByText("Waiting for a recording").waitFor();
  const flags = ["--profile-record=live", "--profile-live-heap", "--profile-max-file-size=64K"];
  const game = startLua(suite, flags, GAME);
  const click = (on, name) => on.getByRole("button", { name, exact: true }).click();
  const text = (selector) => page.locator(selector).textContent();

  await suite.test("the page updates, pauses, opens a frame, pins and zooms", async () => {
    const score = async () => Number(await text("[aria-label=score] .readout"));
    const first = await score();
    await until(async () => (await score()) > first);
    await click(page, "Pause");
    const [paused, state] = [await score(), await text("#live-state")];
    assert.match(state, /^Paused/);
    fs.writeFileSync("hitch", "");
    await until(() => game.stdout);
    assert.deepEqual([await score(), await text("#live-state")], [paused, state]);

    await page.locator("[aria-label='Frame time'] .plot-area").click();
    await until(async () => /^Frame \d+: /.test(await text("#chosen")));
    await click(page, "Resume");
    await until(async () => {
      await click(page, "Slowest frame");
      await sleep(200);
      return /^Frame \d+: [\d.]+ s at/.test(await text("#chosen"));
    });
    const [pinned, before] = [await text("#chosen"), await score()];
    const link = await page.getByRole("link", { name: "Full report" }).getAttribute("href");
    assert.match(await (await fetch(url + link)).text(), /"hitch"/);
    await until(async () => (await score()) !== before);
    assert.equal(await text("#chosen"), pinned);
    await click(page, "Pin");
    await until(async () => /^[\d:.]+ to [\d:.]+$/.test(await text("#chosen")));

    const area = page.locator("[aria-label='Frame time'] .plot-area");
    await area.dragTo(area, {
      sourcePosition: { x: 300, y: 50 },
      targetPosition: { x: 700, y: 52 },
    });
    await page.getByRole("button", { name: "Resume" }).waitFor();
    assert.deepEqual(faults, []);
  });
  await page.close();

  await suite.test("go tool pprof fetches both endpoints", () => {
    const env = { ...process.env, PPROF_TMPDIR: process.cwd(), NO_PROXY: "127.0.0.1" };
    const top = (path) =>
      attempt("go", ["tool", "pprof", "-top", "-symbolize=none", url + path], { env }).stdout;
    assert.match(top("debug/pprof/profile?seconds=2"), /Type: cpu[^]*draw/);
    assert.match(top("debug/pprof/heap"), /Type: inuse_space[^]*<main>/);
  });

  await suite.test("it answers only reads of its own pages, under its own name", async () => {
    assert.equal(await statusOf(url, { headers: { host: `localhost:${port}` } }), 200);
    assert.equal(await statusOf(url, { headers: { host: "other.invalid" } }), 403);
    assert.equal(await statusOf(url, { headers: { host: `app.svc.:${port}` } }), 200);
    assert.equal(await statusOf(url, { method: "POST" }), 405);
    assert.equal(await statusOf(url + fs.readdirSync("live")[0], {}), 404);
    assert.equal(await statusOf(`${url}debug/pprof/profile?seconds=soon`, {}), 400);
    assert.match(attempt("perilune-report", ["live", "--serve", port]).stderr, /already in use/);
  });

  await suite.test("the HTML report plots frames and metrics, and opens a frame", async () => {
    game.child.kill("SIGTERM");
    await game.ended;
    report("live", "-o", "live.html");
    const opened = await openPage(browser, fileUrl("live.html"));
    await opened.page.getByRole("tab", { name: "Frames" }).click();
    await opened.page.locator("[aria-label=score] canvas").first().waitFor();
    await click(opened.page, "Slowest frame");
    assert.match(await opened.page.locator("#chosen").textContent(), /^Frame \d+: [\d.]+ s at/);
    assert.deepEqual(opened.faults, []);
  });
});
