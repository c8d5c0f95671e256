// Every tab and the live page, under axe-core in both themes, and in Firefox.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { launchBrowser, openPage } from "./browser.js";
import { convert, fileUrl, recordCode, run } from "./harness.js";
import { serve } from "./recordings.js";

const flags = [
  "--profile-live-heap",
  "--profile-heap-snapshot",
  "--profile-line-counts",
  "--profile-record=live",
];
recordCode(
  "all",
  flags,
  `local profiler = require "perilune.profiler"
  local kept, text = {}, ""
  local step = coroutine.wrap(function() while true do coroutine.yield() end end)
  if not kept then print "never" end
  for frame = 1, 4 do
    profiler.zone("update", function() for i = 1, 5000 do text = text .. i end kept[frame] = text end)
    step() profiler.metric("length", #text) profiler.frame_mark()
  end`,
);
const report = fileUrl(convert("all", ".html"));

async function seriousViolations(page) {
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ resultTypes: ["violations"] }),
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

await test("axe-core finds nothing serious", async (t) => {
  const { url } = await serve(t, "live");
  const browser = await launchBrowser();
  t.after(() => browser.close());
  for (const colorScheme of ["light", "dark"]) {
    const { page } = await openPage(browser, report, { colorScheme });
    await page.evaluate(axe.source);
    const tabs = await page.getByRole("tab").all();
    assert.ok(tabs.length >= 15);
    const found = await seriousViolations(page);
    await page.locator("button.name").first().click();
    for (const tab of tabs) {
      await tab.click();
      found.push(...(await seriousViolations(page)));
    }
    const live = (await openPage(browser, url, { colorScheme })).page;
    await live.getByText("The stacks cover").waitFor();
    await live.evaluate(axe.source);
    assert.deepEqual([...new Set([...found, ...(await seriousViolations(live))])], []);
  }
});

await test("Firefox opens the report and the live page without an error", async (t) => {
  const { url } = await serve(t, "live");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: run("which", "firefox-esr").trim(),
    timeout: 120_000,
    // It is to fetch nothing of its own.
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(report);
  for (const tab of await page.$$("[role=tab]")) {
    await tab.click();
    assert.notEqual(
      await page.$eval("[role=tabpanel]:not([hidden])", (panel) => panel.innerText),
      "",
    );
  }
  await page.goto(url);
  await page.waitForFunction(() => document.body.innerText.includes("The stacks cover"));
  assert.deepEqual(faults, []);
});
