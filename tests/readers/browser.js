// Headless Chromium, watched for errors and for requests that a page should not make.

import { chromium } from "playwright-core";
import { run } from "./harness.js";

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
