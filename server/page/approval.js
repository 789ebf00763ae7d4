import { button, html } from "./dom.js";

/**
 * @typedef {{id: string, tool: string, arguments: object}} PendingCall
 * @typedef {{call: string, approved: boolean, arguments?: object, reason?: string}} Decision
 */

/**
 * Characters that hide or reorder text are written as escapes, so that nothing is approved unseen.
 * @param {object} value
 */
function shownSafely(value) {
  const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const hidden = /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;
  return JSON.stringify(value, null, 2).replace(hidden, (character) => character.split("").map(escaped).join(""));
}

/**
 * @param {PendingCall} call
 * @param {(decision: Decision) => unknown} decide
 */
export function approvalOf(call, decide) {
  const asked = shownSafely(call.arguments);
  const edited = html("textarea", { rows: String(asked.split("\n").length), spellcheck: "false" }, asked);
  const reason = html("input", { type: "text" });
  const problem = html("p", { class: "problem", role: "alert" });
  const approve = button("Approve", () => {
    try {
      decide({ call: call.id, approved: true, ...(edited.value !== asked && { arguments: JSON.parse(edited.value) }) });
    } catch {
      problem.textContent = "The arguments are not valid JSON.";
    }
  });
  const deny = button("Deny", () => decide({ call: call.id, approved: false, reason: reason.value }));
  return html(
    "fieldset",
    { class: "approval" },
    html("legend", {}, `Allow ${call.tool}?`),
    html("label", {}, "Its arguments, which you may change", edited),
    html("label", {}, "A reason, if you deny it", reason),
    problem,
    html("div", {}, approve, " ", deny),
  );
}
