// Getting about the page: callers, the address, ranges, search and filters, at any width.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, openTab, pageChecks, press, textOf } from "./browser.js";
import { convert, recordCode, run } from "./harness.js";

// A busy machine puts a program aside where it reads its clock, so that is on the hot line.
const PROGRAM = `local function spin(seconds) local stop = os.clock() + seconds
  repeat
    for _ = 1, 1e4 do end local now = os.clock()
  until now > stop
end
local function parse() for _ = 1, 30 do string.match("a=1", "%w+") end spin(0.1) end
local function check() for _ = 1, 12 do string.match("b=2", "%d") end spin(0.1) collectgarbage() end
local function wrapper(depth) if depth > 0 then wrapper(depth - 1) else parse() check() end end
wrapper(DEEP and 40 or 0)`;
const PHONE = { viewport: { width: 390, height: 844 } };

recordCode("app", ["--profile=trace"], PROGRAM);
const app = convert("app", ".html");
const callers = async (page) =>
  (await page.locator(".callers tbody tr").allInnerTexts())
    .map((text) => text.replace(/^(\d+).*(parse|check).*/s, "$1 $2"))
    .sort();

/** Presses Tab until the focus is on something with this text. */
async function tabTo(page, text) {
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press("Tab");
    if ((await page.evaluate(() => document.activeElement.textContent)) === text) return;
  }
  assert.fail(`the keyboard never reaches ${text}`);
}

async function followsCopiedLink(page) {
  const shown = () => Promise.all([textOf(page, "main"), page.getByLabel("Search").inputValue()]);
  const [link, before] = [page.url(), await shown()];
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await shown(), before);
}

await test("the page", async (suite) => {
  const check = await pageChecks(suite);

  for (const [width, options] of [
    ["wide", {}],
    ["390 px", PHONE],
  ]) {
    await check(
      `goes from a C function to its callers' counts, and to a copied link (${width})`,
      app,
      async (page) => {
        await openTab(page, "Functions");
        await page.getByLabel("Weight").selectOption("calls");
        await page.getByLabel("Search").fill("string");
        await press(page, "string.match");
        assert.deepEqual(await callers(page), ["12 check", "30 parse"]);
        assert.match(await textOf(page, "#call-summary"), /^42 calls from 2 callers, exact/);
        await followsCopiedLink(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      },
      options,
    );

    await check(
      `does so by keyboard alone (${width})`,
      app,
      async (page) => {
        await tabTo(page, "Flame graph");
        await page.keyboard.press("ArrowRight");
        await tabTo(page, "string.match");
        await page.keyboard.press("Enter");
        assert.deepEqual(await callers(page), ["12 check", "30 parse"]);
        await followsCopiedLink(page);
        await tabTo(page, "app.lua:1");
        await page.keyboard.press("Enter");
        assert.match(
          await page.evaluate(() => document.activeElement.textContent),
          /3 +for _ = 1, 1e4/,
        );
        assert.ok((await page.locator(".listing").boundingBox()).width > 300);
      },
      options,
    );
  }

  await check(
    "keeps the zoom through Back and a reload, and shrugs off a mistyped address",
    app,
    async (page) => {
      await page.locator("canvas").click(at(5, 3));
      const zoomed = await textOf(page, "#selection");
      await openTab(page, "Functions");
      await page.goBack();
      await page.reload();
      assert.equal(await textOf(page, "#selection"), zoomed);
      await page.goBack();
      assert.match(await textOf(page, "#selection"), /^\(root\)/);
      await page.goto(
        page
          .url()
          .replace(/#.*/, "#view=x&weight=y&function=9999&zoom=z&range=5_1&source=7_1&drop=-1"),
      );
      assert.match(await textOf(page, "#selection"), /^\(root\)/);
    },
  );

  await check("filters by a range dragged on the timeline", app, async (page) => {
    await openTab(page, "Timeline");
    const canvas = page.getByRole("application", { name: "Timeline" });
    await canvas.dragTo(canvas, {
      sourcePosition: { x: 30, y: 10 },
      targetPosition: { x: 90, y: 10 },
    });
    await openTab(page, "Functions");
    const names = () => page.locator("#functions .name").allTextContents();
    assert.deepEqual(
      [(await names()).includes("parse"), (await names()).includes("check")],
      [true, false],
    );
    await openTab(page, "Hot paths");
    assert.match(await textOf(page, "#filters"), /shows the whole run/);
    await page.locator("#filters button").click();
    await openTab(page, "GC");
    await page.getByTitle("Show on the timeline").first().click();
    assert.ok(await canvas.isVisible());
    assert.match(page.url(), /window=/);
  });

  await check("leads from a span to its source", app, async (page) => {
    await openTab(page, "Timeline");
    const canvas = page.getByRole("application", { name: "Timeline" });
    await canvas.click({ position: { x: 60, y: (await canvas.boundingBox()).height - 40 } });
    await page.locator(".call-panel h2 .link").click();
    assert.match(await textOf(page, ".listing [aria-current]"), /for _ = 1, 1e4/);
  });

  await check("searches in every tab, counts, and steps", app, async (page) => {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.getByLabel("Search").fill("spin");
    const counts = { "Flame graph": 2, Functions: 1, "Call tree": 2, Source: 3, Timeline: 2 };
    for (const [tab, count] of Object.entries(counts)) {
      await openTab(page, tab);
      await page.getByLabel("Search").press("Enter");
      assert.match(await textOf(page, "#hits"), new RegExp(`^1 of ${count} match`), tab);
    }
    await openTab(page, "Call tree");
    assert.doesNotMatch(await page.getByRole("tabpanel").innerText(), /string\.match/);
    await press(page, "Previous match");
    await page.clock.runFor(2000);
    assert.match(await textOf(page, ".found"), /spin/);
    await openTab(page, "GC");
    await page.getByLabel("Search").fill("nothing has this");
    assert.equal(await textOf(page, "#hits"), "0 matches");
  });

  await check("focuses and drops from a frame's menu", app, async (page) => {
    await page.getByLabel("Weight").selectOption("calls");
    const choose = async (name, item) => {
      await page
        .locator("#functions")
        .getByRole("button", { name, exact: true })
        .click({ button: "right" });
      await page.getByRole("menuitem", { name: item }).click();
    };
    const matches = () =>
      page.getByRole("row", { name: "string.match" }).locator("td").nth(1).innerText();
    await openTab(page, "Functions");
    await choose("parse", "Drop");
    assert.equal(await matches(), "12");
    await page.goBack();
    await choose("parse", "Focus");
    assert.equal(await matches(), "30");
    await openTab(page, "Flame graph");
    await page.locator("canvas").click({ ...at(5, 4), button: "right" });
    await page.getByRole("menuitem", { name: "Callers and callees" }).click();
    assert.match(await textOf(page, ".call-panel h2"), /^spin/);
  });

  const many = `for i = 1, 30 do load("string.len('')", "=chunk" .. i)() end`;
  run("perilune", "--profile-out=many.html", "-e", many);
  await check("lists the rest of many callers on request", "many.html", async (page) => {
    await openTab(page, "Functions");
    await page.getByLabel("Weight").selectOption("calls");
    await page.getByLabel("Search").fill("string.len");
    await press(page, "string.len");
    assert.equal((await callers(page)).length, 20);
    await press(page, "Show 10 more");
    assert.equal((await callers(page)).length, 30);
  });

  run("perilune", "--profile-out=deep.html", "-e", "DEEP = true", "app.lua");
  await check(
    "has the answer on the first screen, under a deep stack",
    "deep.html",
    async (page) => {
      const { y, height } = await page.locator(".card", { hasText: "Top lines" }).boundingBox();
      assert.ok(y + height <= 800);
      assert.ok((await page.locator(".scroller").evaluate((element) => element.scrollTop)) > 400);
    },
  );

  await check(
    "keeps links to source whole at 1024 px",
    app,
    async (page) => {
      await openTab(page, "Functions");
      const isWhole = (link) =>
        link.getBoundingClientRect().right <= link.closest("td").getBoundingClientRect().right &&
        link.lastChild.scrollWidth <= link.lastChild.clientWidth;
      for (const link of await page.locator("#functions .link").all())
        assert.ok(await link.evaluate(isWhole));
    },
    { viewport: { width: 1024, height: 700 } },
  );
});
