import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { at, openTab, pageChecks } from "./browser.js";
import { convert, record, report } from "./harness.js";
import { ODD_LABEL, traceWorkload } from "./workload.js";

await test("the HTML report", async (suite) => {
  traceWorkload();
  const check = await pageChecks(suite);
  const realRun = () => convert("run", ".html");
  const fromStacks =
    (text, ...flags) =>
    () => {
      fs.writeFileSync("stacks.folded", text);
      report("stacks.folded", "-o", "stacks.html", ...flags);
      return "stacks.html";
    };
  const selection = (page) => page.locator("#selection").textContent();
  const visitEveryTab = async (page) => {
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      assert.notEqual(await page.getByRole("tabpanel").innerText(), "");
    }
  };

  await check("zooms, searches and sorts a real run", realRun, async (page) => {
    await page.getByLabel("Weight").selectOption("calls");
    await page.getByLabel("Search").fill("FIBO");
    assert.match(await page.locator("#matched").textContent(), /^Matched 465 /);
    await page.getByLabel("Weight").selectOption("live_bytes");
    await page.locator("canvas").click(at(20, 2));
    assert.match(await selection(page), /^hoard/);
    await page.locator("canvas").hover(at(1150, 4));
    assert.match(await page.getByRole("tooltip").textContent(), /^string\.rep.*KiB/);

    await page.getByLabel("Search").fill("workload");
    await openTab(page, "Functions");
    const names = () => page.locator("#functions .name").allTextContents();
    await page.getByRole("button", { name: "Calls" }).click();
    assert.deepEqual((await names()).slice(0, 2), ["fibonacci", "allocate"]);
    await page.getByRole("button", { name: "Calls" }).click();
    assert.equal((await names()).at(-1), "fibonacci");
  });

  await check("keeps names and source as text, and leads to the line", realRun, async (page) => {
    await page.getByRole("button", { name: "workload.lua:16" }).click();
    assert.match(
      await page.locator(".listing [aria-current]").textContent(),
      /%.*<\/script><img src=x/,
    );
    await openTab(page, "Functions");
    assert.equal(await page.getByText(ODD_LABEL, { exact: true }).count(), 1);
    await visitEveryTab(page);
    assert.equal(await page.locator("img").count(), 0);
  });

  await check("zooms the timeline", realRun, async (page) => {
    await openTab(page, "Timeline");
    const canvas = page.getByRole("application", { name: "Timeline" });
    const picture = () => canvas.evaluate((element) => element.toDataURL());
    await canvas.press("Escape");
    const whole = await picture();
    await canvas.press("+");
    assert.notEqual(await picture(), whole);
    await canvas.press("-");
    assert.equal(await picture(), whole);
  });

  const nested = fromStacks("main;walk;visit;walk;leaf 60\nmain;walk 10\nmain;other;leaf 30\n");
  await check("counts a name that nests in itself once", nested, async (page) => {
    await page.getByLabel("Search").fill("walk");
    assert.equal(await page.locator("#matched").textContent(), "Matched 70 (70.0%)");
    await page.getByRole("button", { name: "Inverted" }).click();
    assert.equal(await page.locator("#matched").textContent(), "Matched 70 (70.0%)");
    await page.locator("canvas").click(at(20, 1));
    assert.match(await selection(page), /^leafTotal 90 /);
  });

  await check("folds recursion, and works by keyboard", nested, async (page) => {
    await page.getByRole("button", { name: "Fold recursion" }).press("Enter");
    for (const key of ["ArrowDown", "ArrowDown", "Enter", "ArrowDown"])
      await page.locator("canvas").press(key);
    assert.match(await selection(page), /^leafTotal 60 /);
    await page.keyboard.press("Escape");
    assert.ok(await page.getByRole("button", { name: "Reset zoom" }).isDisabled());
    await page.getByRole("tab", { name: "Functions" }).press("ArrowRight");
    const rows = page.locator("[aria-level]");
    assert.equal(await rows.count(), 5);
    await rows.first().press("ArrowLeft");
    assert.equal(await rows.count(), 1);
  });

  const leaves = (count) =>
    Array.from({ length: 1000 }, (_, i) => `parent;leaf${i} ${count}\n`).join("");
  fs.writeFileSync("base.folded", leaves(10));
  await check(
    "shows a parent's change in a diff",
    fromStacks(leaves(7), "--diff", "base.folded"),
    async (page) => {
      await page.locator("canvas").click(at(20, 1));
      assert.equal(await selection(page), "parentBefore 10,000After 7,000Change -30.0%");
      await visitEveryTab(page);
    },
  );

  const followsTheme = async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await background(), "rgb(17, 20, 25)");
    await page.getByRole("button", { name: "Light theme" }).click();
    assert.equal(await background(), "rgb(245, 246, 248)");
  };
  await check("follows the system's theme until told otherwise", nested, followsTheme, {
    colorScheme: "dark",
  });

  for (const mode of ["metrics", "sample", "count"]) {
    record(mode, [`--profile=${mode}`], "tests/readers/workload.lua");
    await check(`opens every tab in mode ${mode}`, () => convert(mode, ".html"), visitEveryTab);
  }
  await check("opens an empty profile", fromStacks("a 0"), visitEveryTab);

  await check(
    "has a valid picture beside it",
    () => convert("run", ".svg"),
    async (page) => {
      const titles = await page.locator("title").allTextContents();
      assert.equal(titles.filter((title) => title.startsWith(`${ODD_LABEL} (`)).length, 1);
      assert.equal(await page.locator("parsererror, img").count(), 0);
    },
  );

  const picture = () => {
    nested();
    report("stacks.folded", "-o", "stacks.svg");
    return "stacks.svg";
  };
  await check("the picture zooms and searches", picture, async (page) => {
    const box = (name) => page.locator("#frames g", { hasText: new RegExp(`^${name} `) }).first();
    const width = async (name) => Math.round(await box(name).locator("rect").getAttribute("width"));
    assert.equal(await width("other"), 352);
    await box("other").click();
    assert.deepEqual([await width("other"), await box("walk").isVisible()], [1175, false]);
    await page.locator("#reset").click();
    assert.equal(await width("other"), 352);
    page.on("dialog", (dialog) => dialog.accept("WALK"));
    await page.locator("#search").click();
    assert.equal(await page.locator("#matched").textContent(), "Matched 70.0%");
  });
});
