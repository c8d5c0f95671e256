import { showReport } from "./report_page.js";

showReport(JSON.parse(document.getElementById("report-data")?.textContent ?? ""));
