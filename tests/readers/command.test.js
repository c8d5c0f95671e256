import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { attempt, read, record, report, run } from "./harness.js";

fs.writeFileSync("old.folded", "main;load 60\nmain;save 40\n");
fs.writeFileSync("new.folded", "main;load 70\nmain;save 40\n");
record("run", ["--profile=count"], "tests/readers/workload.lua");
const statusOf = (...args) => attempt("perilune-report", args).status;

test("prints every view that --help lists", () => {
  const views = [
    ...report("--help")
      .split("Views:")[1]
      .split("\n\n")[0]
      .matchAll(/^ {2}(\S+)/gm),
  ];
  assert.ok(views.length >= 11);
  for (const [, view] of views) {
    assert.match(report("run.plcap", "--view", view), /^\P{Cc}+\n[\P{Cc}\n]*$/u, view);
    assert.notEqual(report("old.folded", "--view", view), "");
  }
});

test("merges files and standard input, filters, and writes several outputs", () => {
  const args = ["--focus", "load", "old.folded", "-o", "a.folded", "-", "-o", "a.plcap"];
  const { stdout, stderr } = attempt("perilune-report", args, { input: "main;load 5\njunk\n" });
  assert.equal(stdout, "");
  assert.match(stderr, /standard input: skipped 1 line/);
  assert.equal(read("a.folded"), "main;load 65\n");
  assert.match(report("a.plcap"), /65 +100.0% +load/);
});

test("gates on growth, after filters", () => {
  const gate = (...flags) =>
    statusOf("new.folded", "--diff", "old.folded", "--fail-above", ...flags);
  assert.equal(gate("9.9"), 2);
  assert.equal(gate("10"), 0);
  assert.equal(gate("10%", "--focus", "load"), 2);
  assert.equal(gate("0", "--ignore", "load"), 0);
});

test("gates on counts without noise, in the default mode", () => {
  const script = (count) => `local function make() return {} end for _ = 1, ${count} do make() end`;
  for (const [name, count] of [
    ["first", 1000],
    ["again", 1000],
    ["more", 1010],
  ]) {
    run("perilune", `--profile-out=${name}.plcap`, "-e", script(count));
  }
  for (const flags of [
    ["--weight", "calls"],
    ["--weight", "alloc_bytes", "--focus", "make"],
  ]) {
    const gate = (name) => statusOf(name, "--diff", "first.plcap", "--fail-above", "0", ...flags);
    assert.deepEqual([gate("again.plcap"), gate("more.plcap")], [0, 2]);
  }
});

test("counts the same calls in each run of a sort that changes its pivots", () => {
  const script = `local list = {} for i = 1, 3000 do list[i] = math.min(i, 3001 - i) end
    table.sort(list, function(a, b) return a < b end)`;
  for (const name of ["one", "two"]) run("perilune", `--profile-out=${name}.plcap`, "-e", script);
  assert.match(
    report("one.plcap", "--diff", "two.plcap", "--weight", "calls"),
    /no function changed/,
  );
});

test("names the cause of each refusal", () => {
  fs.writeFileSync("empty.plcap", "");
  for (const [cause, ...args] of [
    [/INPUT is required/],
    [/missing.plcap: No such file/, "missing.plcap"],
    [/empty.plcap: the input is empty/, "empty.plcap"],
    [/'pie' is not a view.*hot-paths/, "run.plcap", "--view", "pie"],
    [/'mass' is not a weight.*alloc_bytes/, "run.plcap", "--weight", "mass"],
    [/'-1' is not a whole number/, "run.plcap", "--top=-1"],
    [/requires --diff/, "run.plcap", "--fail-above", "5"],
    [/out.png.*extension/, "run.plcap", "-o", "out.png"],
    [/--profile=trace/, "run.plcap", "--weight", "calls", "-o", "calls.folded"],
    [/units differ/, "run.plcap", "old.folded"],
    [/units differ/, "run.plcap", "--diff", "old.folded"],
  ]) {
    const { status, stderr } = attempt("perilune-report", args);
    assert.match(stderr, cause);
    assert.equal(status, 1);
  }
});

test("uses colour on a terminal only, and not under NO_COLOR", () => {
  const onTerminal = (NO_COLOR) => {
    const env = { ...process.env, TERM: "xterm", NO_COLOR };
    return attempt("script", ["-qc", "perilune-report old.folded", "/dev/null"], { env }).stdout;
  };
  assert.ok(onTerminal("").includes("\x1b[1m"));
  assert.match(onTerminal("1"), /^[\P{Cc}\r\n]+$/u);
});
