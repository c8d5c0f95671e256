import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { attempt, convert, readJson, report, run, seeded } from "./harness.js";
import { FIBONACCI, ODD_LABEL, SPIN, traceWorkload } from "./workload.js";

const { functions, total } = traceWorkload();
const number = (text) => Number(text.replaceAll(",", ""));

test("every text format is valid UTF-8 without control characters", () => {
  const extensions = ".folded .txt .json .html .svg .speedscope.json .trace.json .callgrind .dot";
  for (const extension of extensions.split(" ")) {
    const bytes = fs.readFileSync(convert("run", extension));
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    assert.doesNotMatch(text, /[^\P{Cc}\n]/u, extension);
    assert.match(text, /odd[;:]/, extension);
  }
});

test("flamegraph.pl reads the folded stacks", () => {
  const listed = run("dpkg", "-L", "libdevel-nytprof-perl").split("\n");
  const script = listed.find((file) => file.endsWith("/flamegraph.pl"));
  const { stdout, stderr } = attempt("perl", [script, convert("run", ".folded")]);
  assert.equal(stderr, "");
  const frames = [...stdout.matchAll(/<title>(.*) \(([\d,]+) samples, [\d.]+%\)<\/title>/g)];
  const widths = (pattern) =>
    frames.filter(([, name]) => pattern.test(name)).map((m) => number(m[2]));
  assert.deepEqual(widths(/^all$/), [total("self_ns")]);
  assert.equal(widths(/^odd:.*xff_12$/).length, 1);
  assert.equal(
    widths(/^spin /).reduce((a, b) => a + b),
    functions.get(SPIN).total_ns,
  );
});

function pprofTop(...flags) {
  const all = ["-top", "-nodefraction=0", "-nodecount=1000", ...flags, convert("run", ".pb.gz")];
  const rows = run("go", "tool", "pprof", ...all).matchAll(
    /^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$/gm,
  );
  return new Map([...rows].map(([, self, cumulative, name]) => [name, [+self, +cumulative]]));
}

test("pprof reads the times", () => {
  const rows = pprofTop("-unit=ns");
  for (const label of [SPIN, FIBONACCI]) {
    assert.deepEqual(rows.get(label), [
      functions.get(label).self_ns,
      functions.get(label).total_ns,
    ]);
  }
  assert.ok(rows.has(ODD_LABEL));
  assert.equal(pprofTop("-sample_index=calls").get(FIBONACCI)[0], 465);
  assert.match(
    run("go", "tool", "pprof", "-traces", "run.pb.gz"),
    /allocate .*\n +hoard .*\n +<main>/,
  );
});

test("pprof reads the heap, by function and by line", () => {
  const { alloc_bytes, alloc_count, live_bytes } = functions.get("string.rep [C]");
  assert.equal(pprofTop("-alloc_space", "-unit=B").get("string.rep [C]")[0], alloc_bytes);
  assert.equal(pprofTop("-alloc_objects").get("string.rep [C]")[0], alloc_count);
  assert.equal(pprofTop("-inuse_space", "-unit=B").get("string.rep [C]")[0], live_bytes);
  const listing = run(
    "go",
    "tool",
    "pprof",
    "-alloc_space",
    "-unit=B",
    "-list=allocate",
    "run.pb.gz",
  );
  assert.ok(Number(/(\d+)B +9: +local text/.exec(listing)[1]) >= alloc_bytes);
});

test("callgrind_annotate reads own and inclusive costs", () => {
  const file = convert("run", ".callgrind");
  const costOf = (label, ...flags) => {
    const { stdout, stderr } = attempt("callgrind_annotate", ["--threshold=100", ...flags, file]);
    assert.equal(stderr, "");
    return number(/[\d,]+/.exec(stdout.split("\n").find((line) => line.includes(label)))[0]);
  };
  assert.equal(costOf("PROGRAM TOTALS"), total("self_ns"));
  assert.equal(costOf(FIBONACCI), functions.get(FIBONACCI).self_ns);
  assert.equal(costOf(FIBONACCI, "--inclusive=yes"), functions.get(FIBONACCI).total_ns);
  assert.equal(
    costOf("string.rep", "--show=AllocBytes"),
    functions.get("string.rep [C]").alloc_bytes,
  );
  assert.ok(costOf(ODD_LABEL, "--inclusive=yes") > 0);
});

test("Graphviz draws the call graph", () => {
  const { stdout, stderr } = attempt("dot", ["-Tjson", convert("run", ".dot")]);
  assert.equal(stderr, "");
  const graph = JSON.parse(stdout);
  const drawn = (item) =>
    item._ldraw_.filter(({ op }) => op === "T").map(({ text }) => text.trim());
  const node = graph.objects.find((item) => drawn(item)[0] === FIBONACCI);
  assert.equal(drawn(node).at(-1), "465 calls");
  const loop = graph.edges.find(({ tail, head }) => tail === node._gvid && head === node._gvid);
  assert.deepEqual(drawn(loop), ["464 calls"]);
  assert.ok(graph.objects.some((item) => drawn(item)[0] === ODD_LABEL));
});

async function readInDevTools(file) {
  // The engine expects a browser, and this module supplies what it lacks.
  await import("@paulirish/trace_engine/analyze-trace.mjs");
  const { TraceModel } = await import("@paulirish/trace_engine");
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(readJson(file).traceEvents);
  return model.parsedTrace().data;
}

test("DevTools' trace engine reads the calls", async () => {
  const { Renderer } = await readInDevTools(convert("run", ".trace.json"));
  const threads = [...Renderer.processes.values()].flatMap((process) => [
    ...process.threads.values(),
  ]);
  const calls = threads.find(({ name }) => name === "Calls");
  const recursive = calls.entries.filter(({ name }) => name === FIBONACCI);
  assert.equal(recursive.length, 465);
  const depths = recursive.map((entry) => Renderer.entryToNode.get(entry).depth);
  assert.equal(Math.max(...depths) - Math.min(...depths), 11);
  // Timestamps are raw, and the report's times are without the probes' cost.
  assert.ok(recursive[0].dur * 1000 >= functions.get(FIBONACCI).total_ns - 1);
  const zones = threads.find(({ name }) => name === "Zones");
  assert.ok(zones.entries.some(({ name, dur }) => name === ODD_LABEL && dur > 9000));
  assert.ok(threads.some(({ name }) => name.startsWith("Calls in ")));
});

test("DevTools' trace engine keeps the spans that end together with their parent", async () => {
  const random = seeded(1);
  const stacks = Array.from({ length: 512 }, (_, leaf) => {
    const frames = [...leaf.toString(2).padStart(9, "0")].map((bit, depth) => `d${depth}_${bit}`);
    return `${frames.join(";")} ${(1 + random() * 100).toFixed(3)}\n`;
  });
  fs.writeFileSync("flush.folded", stacks.join(""));
  report("flush.folded", "-o", "flush.trace.json");
  const { Renderer } = await readInDevTools("flush.trace.json");
  assert.equal(Renderer.entryToNode.size, 1022);
  for (const [{ name }, { depth }] of Renderer.entryToNode) assert.equal(depth, Number(name[1]));
});

test("DevTools' trace engine makes a call tree of the samples", async () => {
  const { Samples } = await readInDevTools(convert("run", ".trace.json"));
  const [threads] = Samples.profilesInProcess.values();
  const [{ parsedProfile }] = threads.values();
  const main = parsedProfile.root.children.find(({ functionName }) => functionName === "<main>");
  const spin = main.children.find(({ functionName }) => functionName === "spin");
  assert.ok(spin.total > 100 && spin.total <= main.total, `${spin.total} ms`);
});
