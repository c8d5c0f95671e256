import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { attempt, read, report, root, run } from "./harness.js";
import { fixtures, lua, luaArguments, reportOf, sizesIn } from "./recordings.js";
import { start, startLua, timeIn, totalSize, until } from "./recordings.js";

const MARK_FOREVER = `for step = 1, math.huge do
  profiler.metric("step", step) profiler.frame_mark() sleep(0.01) end`;

await test("the training example reads back what it recorded", () => {
  const last = run("perilune", "--profile-record=train", `${root}/examples/training/train.lua`);
  assert.equal(
    run("perilune", `${root}/examples/training/read.lua`, "train"),
    `columns: learning_rate, loss, throughput (tok/s)\nframes: 200\n${last}`,
  );
  assert.match(report("train", "--view", "frames"), /Count +200\n[^]*Slowest frames/);
  assert.match(report("train", "--view", "metrics"), /tok\/s +200 [^]*resident_bytes/);
  assert.match(fs.readdirSync("train").join(), /^perilune-[^,]*\.plcap\.gz$/);
});

await test("the manual's examples run", () => {
  fs.symlinkSync(`${root}/examples`, "examples");
  const blocks = [...read(`${root}/docs/recording.md`).matchAll(/^```(sh|lua)\n(.*?)^```/gms)];
  assert.ok(blocks.length >= 4);
  for (const [, kind, code] of blocks) {
    if (kind === "sh") run("sh", "-ec", code);
    else run("perilune", "-e", code);
  }
});

await test("four workers are in one recording, with the run that blocked one", () => {
  run("example-workers", "workers");
  const text = report("workers", "--view", "workers", "--top", "2000");
  for (const number of [1, 2, 3, 4]) assert.match(text, new RegExp(`\\d +worker-${number}\n`));
  assert.match(text, /worker-1 +request .*checksum .* < rebuild_index /);
  assert.equal(reportOf("workers").tasks[0].count, 200);
});

await test("the environment alone starts a recording, and a second run adds to it", () => {
  const env = { ...process.env, PERILUNE_OPTIONS: "--profile-record=deep/er" };
  const code = "local function f() end for _ = 1, 1000 do f() end";
  for (let i = 0; i < 2; i++) assert.equal(attempt("perilune", ["-e", code], { env }).status, 0);
  assert.equal(reportOf("deep/er").functions.find((row) => row.name === "f").calls, 2000);
});

await test("a folder that can't be made is refused before the script starts", () => {
  fs.writeFileSync("plain", "");
  const result = attempt("perilune", ["--profile-record=plain/x", "-e", "print 'ran'"]);
  assert.deepEqual([result.status, result.stdout], [1, ""]);
  assert.match(result.stderr, /cannot record into .*plain\/x.*Not a directory/);
});

await test("flush puts a metric on disk without any mark", () => {
  const printed = lua(
    ["--profile-record=flushed"],
    `profiler.zone("z", profiler.metric, "depth", 3) assert(profiler.flush())
    local capture = require("perilune.capture")
    for frame in capture.open("flushed"):frames() do
      if frame.metrics.depth then print(frame.marked, frame.metrics.depth, frame.worker) end
    end
    print(capture.open("absent"))`,
  );
  assert.match(printed, /^false\t3.0\tperilune\nnil\tabsent: No such file/);
});

await test("a blocked script's seconds survive kill -9, and count once if it goes on", async (t) => {
  const block = (folder) => startLua(t, [`--profile-record=${folder}`], "io.read()");
  const [killed, woken] = [block("killed"), block("woken")];
  for (const folder of ["killed", "woken"])
    await until(() => timeIn(reportOf(folder), "io.read") > 2e9);
  killed.child.kill("SIGKILL");
  woken.child.stdin.end("\n");
  await Promise.all([killed.ended, woken.ended]);
  assert.ok(reportOf("killed").wall_time_ns > 2e9 && reportOf("killed").frames.count >= 1);
  const whole = reportOf("woken");
  assert.equal(timeIn(whole, "(unfinished call)"), 0);
  assert.ok(timeIn(whole, "io.read") > 2e9 && timeIn(whole, "io.read") <= whole.wall_time_ns);
  assert.ok(reportOf("woken", "--from", "1.4").wall_time_ns < whole.wall_time_ns);
});

await test("a blocked call shows its stack, on each kind of Lua", async (t) => {
  // LuaJIT's running coroutine is known only once it has been sampled.
  const code = `local function serve() io.read() end
    if jit then serve() else coroutine.wrap(function() serve() end)() end`;
  const stacks = (folder) =>
    attempt("perilune-report", [folder, "-o", "out.folded"]).status === 0 && read("out.folded");
  const commands = ["perilune", "lua5.1", "lua5.4", "luajit"];
  const programs = commands.map((command) =>
    start(t, "perilune-run", [`--profile-record=idle-${command}`, "--", command, "-e", code]),
  );
  for (const command of commands) {
    await until(() =>
      /^<main>.*;serve [^;]*;[^;]*read \[C\] \d{9,}/m.test(stacks(`idle-${command}`)),
    );
  }
  for (const { child } of programs) child.stdin.end();
});

await test("SIGTERM drains the recording, and the status stays", async (t) => {
  const code = "for _ = 1, 7 do profiler.frame_mark() end print 'ready' io.read()";
  const program = startLua(t, ["--profile-record=ended"], code);
  await until(() => program.stdout);
  program.child.kill("SIGTERM");
  assert.deepEqual(await program.ended, [null, "SIGTERM"]);
  const { frames, notes } = reportOf("ended");
  assert.deepEqual([frames.count, notes.filter((note) => note.warning)], [7, []]);
});

await test("processes that write ten times the limit stay within it", async (t) => {
  const limit = 128 << 10;
  fs.mkdirSync("ring");
  const foreign = ["notes.txt", "mine.plcap", "perilune-20200101T000000.000000Z-1.plcap"];
  for (const name of foreign) fs.writeFileSync(`ring/${name}`, "");
  fs.writeFileSync(`ring/${foreign[2]}`, "no capture");
  // Each frame takes over 64 bytes that don't compress.
  const code = `for step = 1, 10000 do
      for name in ("abcdefgh"):gmatch(".") do profiler.metric(name, math.random()) end
      profiler.frame_mark()
      if step % 500 == 0 then assert(profiler.flush()) end
    end`;
  const sizes = ["--profile-max-file-size=16K", "--profile-max-total-size=128K"];
  const programs = [1, 2].map(() => startLua(t, ["--profile-record=ring", ...sizes], code));
  await until(() => {
    assert.ok(totalSize("ring") <= limit + "no capture".length);
    assert.ok(Math.max(...sizesIn("ring")) <= 16 << 10);
    return programs.every(({ child }) => child.exitCode !== null);
  });
  assert.deepEqual(
    programs.map(({ child, stderr }) => [child.exitCode, stderr]),
    [
      [0, ""],
      [0, ""],
    ],
  );
  assert.ok(totalSize("ring") > limit / 8);
  for (const name of foreign) fs.unlinkSync(`ring/${name}`);
  for (const name of fs.readdirSync("ring")) assert.ok(reportOf(`ring/${name}`), name);
});

await test("memory stays flat", () => {
  const code = `local function resident()
      assert(profiler.flush())
      return io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)") / 1024
    end
    local function mark(frames)
      for step = 1, frames do
        profiler.metric("x", step) profiler.frame_mark()
        if step % 10000 == 0 then profiler.flush() end
      end
    end
    mark(80000) local before = resident() mark(120000) print(resident() - before)`;
  const flags = [
    "--profile-record=flat",
    "--profile-max-total-size=1M",
    "--profile-max-events=1000",
  ];
  assert.ok(Number(lua(flags, code)) < 16);
});

await test("a deleted folder draws one warning, and the drops are counted", async (t) => {
  const program = startLua(t, ["--profile-record=gone"], MARK_FOREVER);
  await until(() => reportOf("gone")?.frames?.count > 0);
  fs.renameSync("gone", "going");
  fs.rmSync("going", { recursive: true, maxRetries: 5 });
  await until(() => program.stderr);
  fs.mkdirSync("gone");
  await until(() => reportOf("gone")?.notes.some(({ text }) => /dropped \d+ frames/.test(text)));
  assert.match(program.stderr, /^perilune: warning: cannot record into .*goes on\n$/);
  assert.equal(program.child.exitCode, null);
});

await test("a full disk draws one warning, and what was written stays whole", async (t) => {
  const code = `for step = 1, 3000 do
      profiler.metric("x", step) profiler.frame_mark()
      if step % 100 == 0 then done, why = profiler.flush() end
    end print(done, why)`;
  const command = ["--fsize=30000", "perilune", ...luaArguments(["--profile-record=full"], code)];
  const program = start(t, "prlimit", command);
  assert.deepEqual(await program.ended, [0, null]);
  assert.match(program.stdout, /^nil\tcannot record/);
  assert.deepEqual(program.stderr.match(/warning: \w+ \w+/g), ["warning: cannot record"]);
  const { frames, notes } = reportOf("full");
  assert.ok(frames.count >= 100 && !notes.some(({ text }) => /damaged/.test(text)));
});

await test("a forked child records as a worker of its own", () => {
  lua(
    ["--profile-record=forked", "--profile-native"],
    `local native = require "native_module"
    profiler.frame_mark()
    if native.fork() == 0 then for _ = 1, 10 do profiler.frame_mark() end return end
    assert(native.wait() == 0) profiler.frame_mark()`,
  );
  assert.equal(reportOf("forked").frames.count, 12);
  assert.equal(report("forked", "--view", "workers").match(/\d +perilune\n/g).length, 2);
});

await test("--from and --to choose frames, by seconds or by date", () => {
  const before = new Date(Date.now() - 1000).toISOString();
  const printed = lua(
    ["--profile-record=ranged", "--profile-out=ranged.plcap"],
    `for step = 1, 5 do sleep(0.05) profiler.metric("step", step) profiler.frame_mark() end
    profiler.flush()
    for frame in require("perilune.capture").open("ranged"):frames() do print(frame.start_ns / 1e9) end`,
  );
  const starts = printed.split("\n");
  for (const input of ["ranged", "ranged.plcap"]) {
    const [step] = reportOf(input, "--from", starts[1], "--to", starts[4]).metrics;
    assert.deepEqual([step.min, step.max, step.count], [2, 4, 3]);
    assert.equal(reportOf(input, "--from", before).frames.count, 5);
    assert.match(attempt("perilune-report", [input, "--to", before]).stderr, /in that range/);
  }
  assert.match(attempt("perilune-report", ["ranged", "--to", "soon"]).stderr, /ISO 8601/);
});

await test("the profiler's own files are not among the program's reads and writes", () => {
  const printed = lua(
    ["--profile-record=quiet", "--profile-max-file-size=4K"],
    `assert(io.open("payload", "w")):write(("x"):rep(5000)):close()
    for round = 1, 4 do
      for step = 1, 200 do profiler.metric("x", math.random()) profiler.frame_mark() end
      assert(profiler.flush() and profiler.dump("quiet.html"))
      sleep(0.15)
    end
    profiler.frame_mark() assert(profiler.flush())
    local reads, last = {}
    for frame in require("perilune.capture").open("quiet"):frames() do
      last = frame.system
      reads[frame.index] = last.io_read_bytes
    end
    print(last.io_write_bytes, reads[801] - reads[201])`,
  );
  assert.equal(printed, "5000.0\t0.0\n");
});

await test("graphics cards are read where NVML loads", async (t) => {
  const command = luaArguments(["--profile=metrics", "--profile-record=gpu"], MARK_FOREVER);
  start(t, "env", [`LD_LIBRARY_PATH=${fixtures}`, "perilune", ...command]);
  const view = () => attempt("perilune-report", ["gpu", "--view", "metrics"]).stdout;
  await until(() => /gpu0_memory_bytes +8.00 GiB[^]*gpu0_power_watts +250.5 /.test(view()));
});

await test("native frames stand under the C function that Lua called", () => {
  lua(
    ["--profile-native", "--profile-out=native.folded", "--profile-record=native"],
    `local native, lpeg = require "native_module", require "lpeg"
    native.spin(0.2) native.spin_directly(0.2)
    local word, text, began = (lpeg.R("az") + " ") ^ 0, ("ab cd"):rep(2e6), os.clock()
    while os.clock() < began + 0.2 do lpeg.match(word * lpeg.P(true), text) end`,
  );
  report("native", "-o", "recorded.folded");
  for (const stacks of [read("native.folded"), read("recorded.folded")]) {
    assert.match(stacks, /spin \[C\];(spin;)?outer_loop;inner_loop \d/);
    assert.match(stacks, /spin_directly \[C\];outer_loop;inner_loop \d/);
    assert.match(stacks, /lpeg\.match \[C\];[^;\n]+;[^;\n]+ \d/);
  }
  const idle = attempt("perilune", ["--profile-native", "-e", "local x = 1"]);
  assert.match(idle.stderr, /no native stacks: none was caught/);
});
