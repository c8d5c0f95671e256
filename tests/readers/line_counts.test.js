import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { launchBrowser, openPage } from "./browser.js";
import { attempt, convert, fileUrl, read, readJson, record, report, run } from "./harness.js";

function count(name, script, ...args) {
  fs.writeFileSync("app.lua", script);
  run("perilune", "--profile-line-counts", `--profile-out=${name}.plcap`, "app.lua", ...args);
}

const SIGN = `local function sign(n)
  if n < 0 then
    return -1
  end
  return 1
end
local function unused()
  return 0
end
for _ = 1, 3 do sign(tonumber(arg[1])) end
`;

await test("genhtml gives our totals, and runs merge", () => {
  count("plus", SIGN, "1");
  count("minus", SIGN, "-1");
  const totals = (file) => run("genhtml", "--branch-coverage", "-o", "coverage", file);
  const one = totals(convert("plus", ".lcov"));
  assert.match(read("plus.lcov"), /^DA:3,0\nDA:5,3\n/m);
  assert.match(read("plus.lcov"), /^FN:6,<main>\nFN:2,sign\nFN:8,unused\n/m);
  assert.match(one, /\(5 of 7 lines\)[^]*\(2 of 3 functions\)[^]*\(1 of 2 branches\)/);
  assert.match(report("plus.plcap", "--view", "lines"), /5 of 7 lines ran[^]*app\.lua +3, 8\n/);
  report("plus.plcap", "minus.plcap", "-o", "both.lcov");
  assert.match(totals("both.lcov"), /\(6 of 7 lines\)[^]*\(2 of 2 branches\)/);
  assert.match(read("both.lcov"), /^FNDA:6,sign$/m);
});

await test("asking for .lcov turns counting on", () => {
  run("perilune", "--profile-out=direct.lcov", "app.lua", "1");
  assert.equal(read("direct.lcov"), read("plus.lcov"));
});

await test("runs in several folders add up by file", () => {
  const runIn = (folder, script) => {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(`${folder}/test.lua`, script);
    const flags = ["--profile-line-counts", "--profile-out=run.plcap"];
    assert.equal(attempt("perilune", [...flags, "test.lua"], { cwd: folder }).status, 0);
    return `${folder}/run.plcap`;
  };
  const hitsOf = (...captures) => {
    report(...captures, "-o", "all.lcov");
    return read("all.lcov")
      .replaceAll(`${process.cwd()}/`, "")
      .match(/^(SF|DA):.*/gm);
  };
  fs.writeFileSync("util.lua", "return 1\n");
  const first = runIn("first", "dofile '../util.lua'\n");
  const second = runIn("second", "\ndofile '../util.lua'\n");
  assert.deepEqual(hitsOf(first, second), [
    ...["SF:first/test.lua", "DA:1,1", "SF:second/test.lua", "DA:2,1"],
    ...["SF:util.lua", "DA:1,2"],
  ]);
  const copy = runIn("copy", read("first/test.lua"));
  assert.deepEqual(hitsOf(first, copy), ["SF:first/test.lua", "DA:1,2", "SF:util.lua", "DA:1,2"]);

  fs.renameSync(first, "before.plcap");
  runIn("first", "\n\nreturn\n");
  const { stderr } = attempt("perilune-report", ["before.plcap", first, "-o", "all.lcov"]);
  assert.match(stderr, /warning: .*first\/test.lua was edited between the runs/);
});

const SERVER = `local function handle(n)
  if n < 0 then return "refused" end
  return "served"
end
local waiting = coroutine.wrap(function() coroutine.yield()
  print("never")
end)
waiting()
for i = 1, 100000 do handle(i) end
handle(-1)
load(arg[1])()
print("never")
`;

await test("a program that a signal ends while it waits has the counts of one that exits there", () => {
  count("exits", SERVER, "os.exit(true)");
  const exact = read(convert("exits", ".lcov"));
  assert.match(exact, /^DA:6,0\n[^]*^DA:10,1\nDA:11,1\nDA:12,0\n/m);
  const wait = (script) => `os.execute("${script}; exec sleep 1 >&- 2>&-")`;
  for (const mode of ["metrics", "sample", "count", "trace"]) {
    const flags = [`--profile=${mode}`, `--profile-out=${mode}.lcov`];
    attempt("perilune", [...flags, "app.lua", wait("kill -TERM $PPID")]);
    assert.equal(read(`${mode}.lcov`), exact, mode);
  }

  // The recorder gets them too, with no help from the program.
  const recorded = "perilune-report killed -o killed.lcov 2>&- && grep -q DA:10,1 killed.lcov";
  const poll = `for i in $(seq 300); do ${recorded} && break; sleep 0.1; done; kill -KILL $PPID`;
  attempt("perilune", ["--profile-line-counts", "--profile-record=killed", "app.lua", wait(poll)]);
  assert.equal(read("killed.lcov"), exact);
});

await test("one that a signal stops within a function says that its counts may be off by one", () => {
  const script = `io.popen("sleep 0.5; kill -TERM $PPID") local n = 0
    while true do n = n + 1 end`;
  attempt("perilune", ["--profile-line-counts", "--profile-out=busy.json", "-e", script]);
  assert.match(read("busy.json"), /may be off by one/);
  assert.ok(readJson("busy.json").lines.some((row) => row.line === 2 && row.hits > 1000));
});

await test("a recording without its start warns that it lacks the lines that never ran", () => {
  const script = `local function unused()
    return 1
  end
  local deadline = os.clock() + 1.6
  repeat until os.clock() > deadline`;
  run("perilune", "--profile-line-counts", "--profile-record=long", "-e", script);
  const lines = (...flags) => attempt("perilune-report", ["long", "--view", "lines", ...flags]);
  const whole = lines();
  assert.match(whole.stdout, /3 of 4 lines ran/);
  assert.doesNotMatch(whole.stderr, /coverage/);
  assert.match(lines("--from", "1").stderr, /warning: .*coverage seems higher than it is/);
});

await test("work is the same in every run and mode", () => {
  const works = ["metrics", "sample", "count", "count", "trace"].map((mode) => {
    record("demo", [`--profile=${mode}`, "--profile-line-counts"], "examples/demo.lua");
    const { work, lines } = readJson(convert("demo", ".json"));
    const counted = lines.filter((row) => row.work > 0);
    return [work, ...counted.map((row) => `${row.line} ${row.hits} ${row.work}`).sort()];
  });
  for (const each of works) assert.deepEqual(each, works[0]);
  // If this changes, so must kWorkVersion. It also holds the compilers of C++ to one another.
  assert.equal(works[0][0], 210_373_850);
});

const SETUP = `local n, list, set, text = 1500, {}, {}, ("a"):rep(300)
for i = 1, n do list[i], set[i] = i, true end
`;
const REGRESSIONS = {
  "a linear search": [
    "for i = 1, n do assert(set[i]) end",
    "for i = 1, n do for _, v in ipairs(list) do if v == i then break end end end",
  ],
  "a queue shifted from the front": [
    "for _ = 1, n do table.remove(list) end",
    "for _ = 1, n do table.remove(list, 1) end",
  ],
  "a quadratic concatenation": [
    "for i = 1, n do list[i] = 'piece ' .. i end text = table.concat(list)",
    "for i = 1, n do text = text .. 'piece ' .. i end",
  ],
  "a backtracking pattern": [
    "for _ = 1, 5 do text:find('^a*b') end",
    "for _ = 1, 5 do text:find('a*a?[bc]') end",
  ],
};
for (const [fault, [good, bad]] of Object.entries(REGRESSIONS)) {
  await test(`the gate catches ${fault}`, () => {
    const gate = (name) =>
      attempt("perilune-report", [name, "--diff=base.plcap", "--weight=work", "--fail-above=5"]);
    count("base", SETUP + good);
    count("same", SETUP + good);
    count("slow", SETUP + bad);
    assert.equal(gate("same.plcap").status, 0);
    const { status, stderr } = gate("slow.plcap");
    assert.notEqual(status, 0);
    assert.match(stderr, /app\.lua:3\b/);
  });
}

await test("the page opens with a finding, and shows what never ran", async (suite) => {
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  const growing = `local text = ""\nfor i = 1, 30000 do\n  text = text .. "line " .. i\nend\n`;
  count("page", SIGN + growing, "1");
  const { page, faults } = await openPage(browser, fileUrl(convert("page", ".html")));
  assert.match(await page.locator(".finding").first().innerText(), /use table\.concat/);
  await page.locator(".finding").getByRole("button", { name: "app.lua:13" }).click();
  assert.match(await page.locator(".listing [aria-current]").innerText(), /30,000\s+13\s+text =/);
  assert.deepEqual(await page.locator(".never-ran .line-number").allInnerTexts(), ["3", "8"]);
  assert.deepEqual(faults, []);
});
