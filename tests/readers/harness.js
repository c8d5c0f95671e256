// Runs the built programs, and outside ones, in a folder that is removed at exit.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const programs = path.resolve(process.env.PERILUNE_BIN ?? path.join(root, "build/bin"));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "perilune-readers-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
process.chdir(folder);
process.env.PATH = `${programs}:${process.env.PATH}`;
delete process.env.PERILUNE_OPTIONS;

export function attempt(program, args, options = {}) {
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: 1 << 30, ...options });
  assert.ifError(result.error);
  return result;
}

/** The standard output of a command that must succeed. */
export function run(program, ...args) {
  const { status, stdout, stderr } = attempt(program, args);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stderr}`);
  return stdout;
}

export const report = (...args) => run("perilune-report", ...args);
export const read = (file) => fs.readFileSync(file, "utf8");
export const readJson = (file) => JSON.parse(read(file));
export const fileUrl = (file) => pathToFileURL(file).href;
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Profiles a script of this project into NAME.plcap. */
export function record(name, flags, script, ...args) {
  const copy = path.basename(script);
  fs.copyFileSync(path.join(root, script), copy);
  run("perilune", ...flags, `--profile-out=${name}.plcap`, copy, ...args);
}

/** Makes NAME.EXTENSION from NAME.plcap, and returns that file's name. */
export function convert(name, extension, ...flags) {
  report(`${name}.plcap`, "-o", name + extension, ...flags);
  return name + extension;
}

/** The rows of the JSON report, by label. */
export function functionsOf(name) {
  const labelOf = ({ name: title, source, line }) => {
    if (source === "[C]") return `${title} [C]`;
    return source ? `${title} (${source}:${line})` : title;
  };
  return new Map(readJson(convert(name, ".json")).functions.map((row) => [labelOf(row), row]));
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed * 7919 + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Profiles Lua code, saved as NAME.lua, into NAME.plcap. */
export function recordCode(name, flags, code) {
  fs.writeFileSync(`${name}.lua`, code);
  run("perilune", ...flags, `--profile-out=${name}.plcap`, `${name}.lua`);
}

/** What a page was given to show. */
export const pageData = (file) =>
  JSON.parse(read(file).match(/id="report-data">(.*?)<\/script>/s)[1]);
