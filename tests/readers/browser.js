// Headless Chromium, watched for errors and for requests that a page should not make.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { fileUrl, run } from "./harness.js";

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? run("sh", "-c", "command -v chromium").trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** `faults` gathers console errors, and requests outside `allowed`, which are never sent. */
export async function openPage(browser, url, { allowed = url, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.route(
    (target) => !target.href.startsWith(allowed),
    (route) => {
      faults.push(`requested ${route.request().url()}`);
      return route.abort();
    },
  );
  await page.goto(url);
  return { page, faults };
}

/**
 * Gives a function that declares a test of a page. Each also fails on a console error or a request.
 * Its file may be given by a function that makes it.
 */
export async function pageChecks(suite) {
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  return (title, file, body, options) =>
    suite.test(title, async () => {
      const { page, faults } = await openPage(
        browser,
        fileUrl(file instanceof Function ? file() : file),
        options,
      );
      await body(page);
      await page.close();
      assert.deepEqual(faults, []);
    });
}

export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const textOf = (page, selector) => page.locator(selector).innerText();
/** A point in a row of a flame graph. */
export const at = (x, row) => ({ position: { x, y: (row + 0.5) * 20 } });
