import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "./harness.js";
import { lua, reportOf, startLua, totalSize, until } from "./recordings.js";

await test("after kill -9, 100 times, at most two seconds are missing", async (t) => {
  // Steps are at least 0.1 s apart, so a slow machine makes fewer of them go missing, not more.
  const code = `for step = 1, math.huge do
      profiler.metric("step", step) if MARKS then profiler.frame_mark() end print(step) sleep(0.1)
    end`;
  const crash = async (_, number) => {
    await sleep(number * 20);
    const flags = [`--profile-record=crash${number}`, "--profile-hz=20"];
    const program = startLua(t, flags, `MARKS = ${number % 2 === 0} ${code}`);
    await until(() => program.stdout);
    await sleep(Math.random() * 4000);
    program.child.kill("SIGKILL");
    await program.ended;
    return Number(program.stdout.trim().split("\n").at(-1));
  };
  const reached = await Promise.all(Array.from({ length: 100 }, crash));
  const recorded = lua(
    [],
    `for number = 0, 99 do
      local last = 0
      for frame in assert(require("perilune.capture").open("crash" .. number)):frames() do
        last = frame.metrics.step or last
      end
      print(last)
    end`,
  ).split("\n");
  const missing = reached.map((step, number) => step - Number(recorded[number]));
  assert.ok(Math.max(...missing) <= 20, `steps missing: ${missing}`);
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
