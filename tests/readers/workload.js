// What the tests know about workload.lua.

import { functionsOf, record, sum } from "./harness.js";

/** How its zone is shown. */
export const ODD_LABEL = String.raw`odd;\n\x1b[31m\x00</script><img src=x>"'\&amp;\xff 12`;
export const FIBONACCI = "fibonacci (workload.lua:4)";
export const SPIN = "spin (workload.lua:13)";

/** Records it as "run" in `trace`, where figures by stack and by function must agree. */
export function traceWorkload() {
  record("run", ["--profile=trace", "--profile-live-heap"], "tests/readers/workload.lua");
  const functions = functionsOf("run");
  const total = (field) => sum([...functions.values()].map((row) => row[field]));
  return { functions, total };
}
