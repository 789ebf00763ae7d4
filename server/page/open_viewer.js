import { call } from "./api.js";
import { byId, html } from "./dom.js";
import { showTrace } from "./viewer.js";

addEventListener("hashchange", () => location.reload());
try {
  showTrace(byId("viewer"), await call("GET", "sessions", decodeURIComponent(location.hash.slice(1)), "timeline"));
} catch (cause) {
  byId("viewer").replaceChildren(html("p", { class: "problem", role: "alert" }, String(cause)));
}
