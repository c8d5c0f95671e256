import { showLive } from "./live/live_page.js";
import { showReport } from "./report/report_page.js";

const pageData = JSON.parse(document.getElementById("report-data")?.textContent ?? "");
if (pageData.live) showLive(pageData.live);
else showReport(pageData);
