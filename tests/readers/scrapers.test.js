// What Parca, Grafana Alloy and Pyroscope need of a pprof profile.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import zlib from "node:zlib";
import { convert, record, report } from "./harness.js";
import { serve, startLua, until } from "./recordings.js";

/** A protobuf message's values by field number, or with `isPacked` a list of its numbers. */
function decode(bytes, isPacked = false) {
  let at = 0;
  const number = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      value |= BigInt(bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return BigInt.asIntN(64, value);
    }
  };
  const fields = Array.from({ length: 16 }, () => []);
  while (at < bytes.length) {
    const tag = isPacked ? 0 : Number(number());
    const value = number();
    fields[tag >> 3].push(tag & 7 ? bytes.subarray(at, (at += Number(value))) : value);
  }
  return isPacked ? fields[0] : fields;
}

function profileIn(gzipped) {
  const bytes = zlib.gunzipSync(gzipped);
  const fields = decode(bytes);
  const rows = (field) => fields[field].map((message) => decode(message));
  const text = (index) => String(fields[6][index]);
  const types = (field) => rows(field).map((type) => `${text(type[1][0])}/${text(type[2][0])}`);
  const functions = rows(5).map((row) => ({ id: row[1][0], name: text(row[2][0]) }));
  const locations = rows(4).map((row) => {
    const line = decode(row[4][0]);
    const { name } = functions.find(({ id }) => id === line[1][0]);
    return { id: row[1][0], address: row[3][0], place: `${name}:${line[2][0] ?? 0}` };
  });
  const samples = rows(2).map((row) => ({
    leaf: locations[decode(row[1][0], true)[0] - 1n].place,
    values: decode(row[2][0], true),
  }));
  const mappings = rows(3).map((row) => ({ id: row[1][0] }));
  return {
    size: bytes.length,
    types: types(1),
    periodType: types(11)[0],
    period: fields[12][0],
    functions,
    locations,
    mappings,
    samples,
  };
}

function checkRules(profile, periodType) {
  for (const table of [profile.mappings, profile.functions, profile.locations]) {
    assert.ok(table.length > 0 && table.every(({ id }, i) => id === BigInt(i + 1)));
  }
  assert.equal(
    new Set(profile.locations.map(({ address }) => address)).size,
    profile.locations.length,
  );
  assert.ok(profile.locations.every(({ address }) => address > 0n));
  assert.deepEqual([profile.periodType, profile.period > 0n], [periodType, true]);
  assert.ok(profile.samples.length <= 16000 && profile.size <= 4 << 20);
}

const sumOf = ({ types, samples }, type, leaf = /./) =>
  samples.reduce(
    (sum, sample) =>
      sum + (leaf.test(sample.leaf) ? Number(sample.values[types.indexOf(type)]) : 0),
    0,
  );

await test("a file meets the rules, for time and for memory", () => {
  record("run", ["--profile-live-heap"], "tests/readers/workload.lua");
  checkRules(profileIn(fs.readFileSync(convert("run", ".pb.gz"))), "cpu/nanoseconds");
  checkRules(
    profileIn(fs.readFileSync(convert("run", ".pb.gz", "--weight", "live_bytes"))),
    "space/bytes",
  );
});

await test("a large profile is made to fit, and keeps its total", () => {
  const stack = (i) => [...i.toString(2)].map((bit, depth) => `f${depth}_${bit}`).join(";");
  const deep = Array.from({ length: 400 }, (_, i) => `d${i}`).join(";");
  for (const prefix of ["main", deep]) {
    fs.writeFileSync(
      "large.folded",
      Array.from({ length: 30000 }, (_, i) => `${prefix};${stack(i)} 1\n`).join(""),
    );
    report("large.folded", "-o", "large.pb.gz");
    const profile = profileIn(fs.readFileSync("large.pb.gz"));
    checkRules(profile, "cpu/nanoseconds");
    assert.equal(sumOf(profile, profile.types[0]), 30000);
  }
});

await test("the endpoints meet the rules, and give the heap's change over a time", async (t) => {
  const code = `local function early() return ("x"):rep(5e6) end
    local function steady() return ("y"):rep(1e4) end
    local kept = { early() }
    while true do kept[#kept + 1] = steady() sleep(0.01) end`;
  startLua(t, ["--profile-record=scraped", "--profile-live-heap"], code);
  const { url } = await serve(t, "scraped");
  const scrape = async (path) =>
    profileIn(Buffer.from(await (await fetch(`${url}debug/pprof/${path}`)).arrayBuffer()));
  await until(async () => sumOf(await scrape("heap"), "inuse_space/bytes") > 5e6);
  const whole = await scrape("heap");
  const [time, ...changes] = await Promise.all(
    ["profile", "heap", "allocs"].map((path) => scrape(`${path}?seconds=2`)),
  );
  checkRules(time, "cpu/nanoseconds");
  for (const profile of [whole, ...changes]) checkRules(profile, "space/bytes");
  for (const change of changes) {
    for (const type of ["inuse_space/bytes", "alloc_space/bytes"]) {
      assert.ok(
        sumOf(change, type) > 0 && sumOf(change, type) < 5e6,
        `${type}: ${sumOf(change, type)}`,
      );
    }
    const addresses = new Map(whole.locations.map(({ place, address }) => [place, address]));
    const shared = change.locations.filter(({ place }) => addresses.has(place));
    assert.ok(
      shared.length >= 3 && shared.every(({ place, address }) => addresses.get(place) === address),
    );
  }
});
