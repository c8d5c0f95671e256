// On seeded random programs, the page's calls and times are the terminal's, or it says why not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatBytes, formatDuration, formatShare } from "../../profiler/web/modules/data/units.js";
import { pageChecks } from "./browser.js";
import { convert, pageData, readJson, recordCode, report, seeded } from "./harness.js";

const FUNCTIONS = 8;

/** Functions that call one another, and themselves, to a bounded depth. */
function randomProgram(random) {
  const names = Array.from({ length: FUNCTIONS }, (_, i) => `fn${i}`);
  const any = () => names[Math.floor(random() * FUNCTIONS)];
  const bodies = names.map((name) => {
    const calls = Array.from({ length: 2 + Math.floor(2 * random()) }, () => `${any()}(depth - 1)`);
    return `function ${name}(depth) for _ = 1, ${Math.floor(3000 * random())} do end if depth > 0 then ${calls.join(" ")} end end`;
  });
  return [`local ${names}`, ...bodies, ...names.map((name) => `${name}(5)`)].join("\n");
}

/** Runs in the page. Goes to an address, and reads what is shown for one function. */
async function readAt([address, name]) {
  await new Promise((resolve) => {
    addEventListener("hashchange", resolve, { once: true });
    location.hash = address;
  });
  const panel = document.querySelector("[role=tabpanel]:not([hidden])");
  const row = [...panel.querySelectorAll("tbody tr")].find(
    (each) => each.querySelector(".name")?.textContent === name,
  );
  const text = (selector) => document.querySelector(selector)?.textContent;
  const callers = [...document.querySelectorAll(".callers tbody td:first-child")];
  return {
    cells: [...(row?.cells ?? [])].map((cell) => cell.textContent),
    callers: callers.reduce((sum, cell) => sum + Number(cell.textContent.replaceAll(",", "")), 0),
    matched: text("#matched"),
    saysCut: /cut short at \(other\)/.test(panel.textContent),
  };
}

await test("halves are rounded as in the terminal", () => {
  assert.deepEqual(
    [formatDuration(5625), formatDuration(-5875), formatBytes(1152), formatShare(1 / 16)],
    ["5.62 µs", "-5.88 µs", "1.12 KiB", "6.2%"],
  );
});

await test("calls and time agree in every tab", async (suite) => {
  const check = await pageChecks(suite);
  for (const seed of [1, 2, 3, 4]) {
    const name = `seed${seed}`;
    recordCode(name, ["--profile=trace"], randomProgram(seeded(seed)));
    const isCut = seed % 2 === 0;
    const file = convert(name, ".html", "--max-stacks", isCut ? "60" : "0");
    const terminal = report(`${name}.plcap`, "--view", "top", "--top", "0");
    await check(`seed ${seed}`, file, async (page) => {
      for (const row of readJson(convert(name, ".json")).functions.filter((each) =>
        each.name.startsWith("fn"),
      )) {
        const [, self, total] = terminal.match(
          `(\\S+ \\S+) +\\S+% +(\\S+ \\S+) +\\S+%.* ${row.name} `,
        );
        const id = pageData(file).functions.names.indexOf(row.name);
        const read = (address) => page.evaluate(readAt, [address, row.name]);

        const table = await read(`view=Functions&function=${id}`);
        assert.deepEqual([table.cells[1], table.cells[3], table.callers], [self, total, row.calls]);
        assert.equal((await read("view=Call+tree&inverted=true")).cells[1], self);
        const calls = (await read("view=Call+tree&inverted=true&weight=calls")).cells[1];
        assert.equal(calls, row.calls.toLocaleString("en-US"));
        const flame = await read(`view=Flame+graph&search=${row.name}`);
        assert.equal(flame.saysCut, isCut);
        assert.ok(isCut || flame.matched.startsWith(`Matched ${total} `), flame.matched);
        const focused = await read(`view=Functions&focus=${id}`);
        assert.equal(focused.saysCut, isCut);
        assert.ok(isCut || (focused.cells[1] === self && focused.cells[3] === total));
      }
    });
  }
});
