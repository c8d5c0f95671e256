import assert from "node:assert/strict";
import { test } from "node:test";
import { run, seeded } from "./harness.js";
import { lua, reportOf, startLua, totalSize, until } from "./recordings.js";

await test("after kill -9, 100 times, each recording has every step up to its last", async (t) => {
  // Each is killed at a seeded step, and none before something is on disk.
  const random = seeded(1);
  const code = `for step = 1, math.huge do
      profiler.metric("step", step) profiler.frame_mark() sleep(0.05)
      if step == FLUSHED then assert(profiler.flush()) end
      if step == LAST then os.execute("kill -9 $PPID") end
    end`;
  const plans = Array.from({ length: 100 }, () => {
    const flushed = 1 + Math.floor(20 * random());
    return { flushed, last: flushed + Math.floor(30 * random()) };
  });
  const crash = ({ flushed, last }, number) => {
    const flags = [`--profile-record=crash${number}`, "--profile-hz=20"];
    return startLua(t, flags, `FLUSHED, LAST = ${flushed}, ${last} ${code}`).ended;
  };
  for (const ending of await Promise.all(plans.map(crash)))
    assert.deepEqual(ending, [null, "SIGKILL"]);
  const recorded = lua(
    [],
    `for number = 0, 99 do
      local last = 0
      for frame in assert(require("perilune.capture").open("crash" .. number)):frames() do
        if frame.marked then last = last + 1 assert(frame.metrics.step == last) end
      end
      print(last)
    end`,
  ).split("\n");
  plans.forEach(({ flushed, last }, number) => {
    assert.ok(
      recorded[number] >= flushed && recorded[number] <= last,
      `${number}: ${recorded[number]}`,
    );
  });
});

await test("a recording reaches the disk by itself, with or without marks", async (t) => {
  for (const mark of ["profiler.frame_mark()", ""]) {
    const folder = `unflushed${mark.length}`;
    const code = `for step = 1, math.huge do profiler.metric("step", step) ${mark} sleep(0.05) end`;
    const program = startLua(t, [`--profile-record=${folder}`], code);
    const lastStep = () => reportOf(folder)?.metrics?.[0]?.last;
    await until(() => lastStep() >= 10);
    program.child.kill("SIGKILL");
    await program.ended;
    assert.ok(lastStep() >= 10);
  }
});

await test("a program that crashes and restarts 1,000 times stays within the limit", () => {
  const code = `local profiler = require "perilune.profiler"
    profiler.frame_mark() profiler.flush() os.execute("kill -9 $PPID")`;
  const loop = `for _ in $(seq 250); do
      perilune --profile=metrics --profile-record=again --profile-max-total-size=32K -e "$0"
    done 2>/dev/null`;
  run("bash", "-c", `for _ in 1 2 3 4; do ${loop} & done; wait`, code);
  const size = totalSize("again");
  assert.ok(size > 16 << 10 && size <= 32 << 10, `${size} bytes`);
  assert.ok(reportOf("again").frames.count > 10);
});
