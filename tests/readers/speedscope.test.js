import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launchBrowser, openPage } from "./browser.js";
import { convert, fileUrl, root } from "./harness.js";
import { FIBONACCI, ODD_LABEL, traceWorkload } from "./workload.js";

test("speedscope shows our counts", async (context) => {
  traceWorkload();
  const profile = fs.readFileSync(convert("run", ".speedscope.json", "--weight", "calls"));
  // This is how speedscope's own command hands a file to its page.
  fs.writeFileSync(
    "load.js",
    `speedscope.loadFileFromBase64("run.speedscope.json", "${profile.toString("base64")}")`,
  );
  const app = fileUrl(path.join(root, "node_modules/speedscope/dist/release/index.html"));
  const browser = await launchBrowser();
  context.after(() => browser.close());
  const url = `${app}#localProfilePath=${path.resolve("load.js")}&view=sandwich`;
  const { page } = await openPage(browser, url, { allowed: "file:" });
  const cellsOf = (label) => page.locator("tr", { hasText: label }).locator("td").allTextContents();
  await page.getByText(FIBONACCI).waitFor();
  const [total, self] = await cellsOf(FIBONACCI);
  assert.match(total, /^465 /);
  assert.match(self, /^465 /);
  assert.equal((await cellsOf(ODD_LABEL))[2], ODD_LABEL);
});
