import assert from "node:assert/strict";
import fs from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, read, readJson, run } from "./harness.js";
import { start, startLua, until } from "./recordings.js";

// Its requests are served by a coroutine that is older than any attach.
const SERVER = `local uv = require "luv"
  local function checksum(text)
    local sum = 0
    for i = 1, 300000 do sum = (sum * 31 + i) % 1000003 end
    return text
  end
  local worker = coroutine.wrap(function(text) while true do text = coroutine.yield(checksum(text)) end end)
  sessions = {}
  for i = 1, 5000 do sessions[i] = { id = i } end
  local server = uv.new_tcp()
  server:bind("127.0.0.1", 0)
  server:listen(16, function()
    local client = uv.new_tcp()
    server:accept(client)
    client:read_start(function(_, text) if text then client:write(worker(text)) else client:close() end end)
  end)
  print(server:getsockname().port) io.stdout:flush()
  uv.run()`;
const BLOCKED = `local function park() coroutine.yield() end
  local parked = {}
  for i = 1, 3 do parked[i] = coroutine.wrap(function() park() end) parked[i]() end
  local function wait() print "ready" io.stdout:flush() io.read() end
  coroutine.wrap(function() wait() end)()`;
const COMMANDS = {
  "our VM": ["perilune"],
  "a stock Lua": ["perilune-run", "--profile=off", "--", "lua5.4"],
};

const isRoot = process.getuid() === 0;
const scope = "/proc/sys/kernel/yama/ptrace_scope";
const skip =
  !isRoot && fs.existsSync(scope) && read(scope).trim() !== "0" && "only root may debug here";

/** It leaves the event loop free, for the load. */
async function attach(context, ...args) {
  const tool = start(context, "perilune-attach", args.map(String));
  const [status] = await tool.ended;
  return { ...tool, status };
}

async function startWith(context, [program, ...flags], code) {
  const sayPid = `io.stderr:write(io.open("/proc/self/stat"):read("n"))`;
  const target = start(context, program, [...flags, "-e", sayPid, "-e", code]);
  await until(() => target.stdout && target.stderr);
  context.after(() => attempt("kill", ["-9", target.stderr]));
  return { ...target, pid: Number(target.stderr) };
}

function keepAsking(port) {
  const load = { answered: 0, faults: [] };
  const socket = net.connect(port, "127.0.0.1", () => socket.write("0"));
  socket.on("error", (error) => load.faults.push(error));
  socket.on("data", (text) => {
    if (Number(text) !== load.answered) load.faults.push(String(text));
    socket.write(String(++load.answered));
  });
  return Object.assign(load, { stop: () => socket.destroy() });
}

const statusField = (pid, name) =>
  Number(read(`/proc/${pid}/status`).match(`${name}:\\s*(\\d+)`)[1]);

for (const [kind, command] of Object.entries(COMMANDS)) {
  await test(`a server on ${kind}, under load`, { skip }, async (t) => {
    const { pid, stdout, child } = await startWith(t, command, SERVER);
    const threads = statusField(pid, "Threads");
    const footprint = () => [
      fs.readdirSync(`/proc/${pid}/fd`).length,
      read(`/proc/${pid}/status`)
        .match(/SigCgt.*/)[0]
        .slice(-7),
    ];
    const settle = () => until(() => statusField(pid, "Threads") === threads);
    const load = keepAsking(Number(stdout));
    t.after(load.stop);
    await until(() => load.answered > 0);
    const before = footprint();
    if (kind === "our VM") assert.equal(threads, 1);

    await t.test("its hot function is named", async () => {
      const { status } = await attach(
        t,
        child.pid,
        "--seconds",
        0.7,
        "--profile-out",
        "hot.json",
        "--profile-weight=cpu",
      );
      assert.equal(status, 0);
      const [hottest] = readJson("hot.json").functions.sort(
        (a, b) => b.cpu_self_ns - a.cpu_self_ns,
      );
      assert.equal(hottest.line, 2);
    });

    await t.test("a snapshot names what holds its heap", async () => {
      assert.equal((await attach(t, pid, "--heap", "heap.json")).status, 0);
      assert.equal(readJson("heap.json").retainers[0].path, "sessions");
    });

    await t.test("100 attaches leave its threads and memory as they were", async () => {
      const attachOften = async (times) => {
        for (let i = 0; i < times; i++) {
          const { status, stderr } = await attach(t, pid, "--seconds", 0.01);
          assert.ok(status === 0, stderr);
        }
        await settle();
        return statusField(pid, "RssAnon");
      };
      const [warm, after] = [await attachOften(10), await attachOften(100)];
      assert.ok(after - warm < 2048, `${warm} KiB grew to ${after}`);
      assert.deepEqual(footprint(), before);
    });

    await t.test("a second tool is refused, and a killed one is forgotten", async () => {
      const first = start(t, "perilune-attach", [String(pid), "--seconds", "600"]);
      await until(() => statusField(pid, "Threads") > threads);
      const second = await attach(t, pid, "--stacks");
      assert.deepEqual([second.status, /another perilune-attach/.test(second.stderr)], [1, true]);
      first.child.kill("SIGKILL");
      await settle();
    });

    await t.test("--top is driven in a terminal", async () => {
      const top = start(t, "script", [
        "-qec",
        `stty rows 30 cols 150; perilune-attach ${pid} --top`,
        "/dev/null",
      ]);
      await until(() => /Functions by wall time[^]*checksum/.test(top.stdout));
      top.child.stdin.write("cl");
      await until(() => /Lines by CPU time[^]*:4/.test(top.stdout));
      top.child.stdin.write("q");
      assert.deepEqual(await top.ended, [0, null]);
      assert.ok(top.stdout.endsWith("\x1b[?1049l"));
    });

    const { answered } = load;
    await until(() => load.answered > answered);
    assert.deepEqual(load.faults, []);
  });

  await test(`the stacks of a blocked program on ${kind}`, { skip }, async (t) => {
    const { pid, child, ended } = await startWith(t, command, BLOCKED);
    await until(() => /State:\s*S/.test(read(`/proc/${pid}/status`)));
    const { stdout } = await attach(t, pid, "--stacks");
    assert.match(stdout, /running:\n +\S*read \[C\]\n +wait \(\(command line\):4\)/);
    assert.match(stdout, /3 coroutines, suspended:\n +\S*yield \[C\]\n +park /);
    const profile = await attach(t, pid, "--seconds", 0.1);
    assert.deepEqual([profile.status, /ran no Lua/.test(profile.stderr)], [1, true]);
    child.stdin.end("\n");
    assert.deepEqual(await ended, [0, null]);
  });
}

await test("a blocked function that spans many lines has its line", { skip }, async (t) => {
  const code = BLOCKED.replace(/function wait\(\)/, `$&${"\n".repeat(300)}`);
  const { pid } = await startWith(t, ["perilune"], code);
  await until(() => /State:\s*S/.test(read(`/proc/${pid}/status`)));
  assert.match((await attach(t, pid, "--stacks")).stdout, /wait \(\(command line\):304\)/);
});

await test("coroutines that cqueues resumes are found on a stock Lua", { skip }, async (t) => {
  const code = `local cqueues = require "cqueues"
    local function spin() for _ = 1, 1e6 do end end
    cqueues.new():wrap(function() print "ready" io.stdout:flush() while true do spin() cqueues.sleep(0) end end):loop()`;
  const { pid } = await startWith(t, COMMANDS["a stock Lua"], code);
  await attach(t, pid, "--seconds", 0.6, "--profile-out=older.json");
  assert.equal(readJson("older.json").functions[0].line, 2);
});

await test(
  "a profile that is running goes on, and a target may exit meanwhile",
  { skip },
  async (t) => {
    const code = `local function step() sleep(0.001) end
    print "ready" for _ = 1, math.huge do step() if os.remove("stop") then break end end print(profiler.running())`;
    const target = startLua(t, ["--profile=trace", "--profile-out=own.json"], code);
    await until(() => target.stdout);
    assert.match(
      (await attach(t, target.child.pid, "--seconds", 0.8)).stdout,
      /mode trace was running already/,
    );
    const late = attach(t, target.child.pid, "--seconds", 600);
    await sleep(1000);
    fs.writeFileSync("stop", "");
    const { stdout, stderr } = await late;
    assert.match(stdout + stderr, /the process has ended|no process/);
    assert.deepEqual([await target.ended, target.stdout], [[0, null], "ready\ntrue\n"]);
    assert.equal(readJson("own.json").mode, "trace");
  },
);

await test("another user is refused", { skip: !isRoot }, async (t) => {
  const { pid } = await startWith(t, ["perilune"], BLOCKED);
  fs.chmodSync(".", 0o755);
  fs.copyFileSync(run("which", "perilune-attach").trim(), "tool");
  const { status, stdout, stderr } = attempt("./tool", [String(pid), "--stacks"], {
    uid: 65534,
    gid: 65534,
  });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /you may not debug process/);
});

await test("each refusal names its cause", { skip }, (t) => {
  const { pid } = start(t, "sleep", ["600"]).child;
  for (const [cause, ...args] of [
    [/has no Lua state.*perilune-run --profile=off/, pid],
    [/no process 4194999/, 4194999],
    [/expected one process id/, "nginx"],
    [/--seconds/, pid, "--seconds", "soon"],
    [/only one of/, pid, "--top", "--stacks"],
  ]) {
    const { status, stderr } = attempt("perilune-attach", args.map(String));
    assert.match(stderr, cause);
    assert.equal(status, 1);
  }
});
