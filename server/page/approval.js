import { html, inWords } from "./dom.js";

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
 * The second click of a double one may land on the next call's button, and so does nothing.
 * @param {string} label
 * @param {() => unknown} action
 */
function decisive(label, action) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", ({ detail }) => detail < 2 && action());
  return element;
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
  const approve = decisive("Approve", () => {
    try {
      decide({ call: call.id, approved: true, ...(edited.value !== asked && { arguments: JSON.parse(edited.value) }) });
    } catch {
      problem.textContent = "The arguments are not valid JSON.";
    }
  });
  approve.className = "primary";
  const deny = decisive("Deny", () => decide({ call: call.id, approved: false, reason: reason.value }));
  return html(
    "fieldset",
    { class: "approval" },
    html("legend", {}, `Allow ${inWords(call.tool)}?`),
    html("label", {}, "Its arguments, which you may change", edited),
    html("label", {}, "A reason, if you deny it", reason),
    problem,
    html("div", {}, approve, " ", deny),
  );
}
