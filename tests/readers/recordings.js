// Starts programs that record, and looks into their folders.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, root, run, sum } from "./harness.js";

const programs = process.env.PERILUNE_BIN ?? path.join(root, "build/bin");
export const fixtures = path.resolve(programs, "../tests/fixtures");
process.env.LUA_CPATH = `${fixtures}/?.so;;`;

const PRELUDE = `profiler, sleep = require "perilune.profiler", require("socket").sleep
  io.stdout:setvbuf("line")`;

export const luaArguments = (flags, code) => [...flags, "-e", PRELUDE, "-e", code];
export const lua = (flags, code) => run("perilune", ...luaArguments(flags, code));

/** A running program, with what it has printed so far. It is killed when the test ends. */
export function start(context, program, args) {
  const child = spawn(program, args);
  const running = { child, stdout: "", stderr: "", ended: once(child, "close") };
  child.stdout.on("data", (text) => (running.stdout += text));
  child.stderr.on("data", (text) => (running.stderr += text));
  context.after(() => child.kill("SIGKILL"));
  return running;
}

export const startLua = (context, flags, code) =>
  start(context, "perilune", luaArguments(flags, code));

export async function until(condition) {
  const deadline = Date.now() + 120_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
    await sleep(50);
  }
}

export function sizesIn(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const sizeOf = (name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size;
  return names.map((name) => sizeOf(name) ?? 0);
}

/** The folder's size, taken between two turns of its recorders. */
export function totalSize(folder) {
  const { stdout } = attempt("flock", [folder, "find", folder, "-type", "f", "-printf", "%s\n"]);
  return sum(stdout.split("\n").map(Number));
}

/** The JSON report of an input, or nothing while it can't be read. */
export function reportOf(input, ...flags) {
  const { status } = attempt("perilune-report", [input, "-o", "out.json", ...flags]);
  return status === 0 ? JSON.parse(fs.readFileSync("out.json", "utf8")) : undefined;
}

export const timeIn = (figures, name) =>
  figures?.functions?.find((row) => row.name === name)?.total_ns ?? 0;

/** Serves an input on loopback. */
export async function serve(context, input, ...flags) {
  const server = start(context, "perilune-report", [input, "--serve", "0", ...flags]);
  await until(() => server.stdout.includes("\n"));
  const [url, port] = server.stdout.match(/http:\/\/127\.0\.0\.1:(\d+)\//);
  return { server, url, port };
}
