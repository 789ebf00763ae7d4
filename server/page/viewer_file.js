import { byId } from "./dom.js";
import { RunPage } from "./viewer.js";
import { presentAddress } from "./viewer_parts.js";

// Starts the viewer in an exported file, which holds its one trace.

const exportedPage = new RunPage("", false);
byId("viewer").append(exportedPage.element);
exportedPage.element.classList.add("ready");
exportedPage.go(presentAddress().choices, JSON.parse(byId("data").textContent ?? ""));
addEventListener("hashchange", () => exportedPage.go(presentAddress().choices));
addEventListener("keydown", (event) => exportedPage.pressAnywhere(event));
