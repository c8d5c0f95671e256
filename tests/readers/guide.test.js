// Follows docs/profiling-guide.md: runs its commands, makes its edits, and looks for its output.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { read, root, run } from "./harness.js";

/** A line without what changes from run to run: its figures and their padding. */
const shapeOf = (line) =>
  line
    .replace(/(?<![\w:])[\d.,]+( ?(%|[nµm]?s|[KM]?i?B)(?!\w))?/g, "#")
    .replace(/\s+/g, " ")
    .trim();

function followConsole(block) {
  for (const step of block.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = step.trimEnd().split("\n");
    const printed = run("sh", "-c", `${command} 2>&1`).split("\n").map(shapeOf);
    for (const line of shown.filter((text) => text.trim() !== "…")) {
      assert.ok(
        printed.includes(shapeOf(line)),
        `${command}\nlacks: ${line}\n${printed.join("\n")}`,
      );
    }
  }
}

function followDiff(block) {
  const [heading, ...lines] = block.trimEnd().split("\n");
  const file = heading.replace("--- ", "");
  const side = (other) =>
    lines
      .filter((line) => line[0] !== other)
      .map((line) => line.slice(1))
      .join("\n");
  assert.ok(read(file).includes(side("+")));
  fs.writeFileSync(
    file,
    read(file).replace(side("+"), () => side("-")),
  );
}

test("the guide's examples do what it says", () => {
  fs.cpSync(path.join(root, "examples/guide"), ".", { recursive: true });
  const blocks = [
    ...read(path.join(root, "docs/profiling-guide.md")).matchAll(
      /^```(console|diff)\n(.*?)^```/gms,
    ),
  ];
  assert.ok(blocks.length >= 6);
  for (const [, kind, block] of blocks) (kind === "diff" ? followDiff : followConsole)(block);
});
