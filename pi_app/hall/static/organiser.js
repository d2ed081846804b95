// What only the organiser can do.

import { $, fill, h, setText } from "/shared/dom.js";

let timer;

/** Shows `done`, or why not. */
export async function post(path, body = {}, done = "") {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const error = response ? (await response.json()).error : "The hall cannot be reached.";
  setText($("answer"), error ?? done);
  $("answer").className = `banner ${error ? "bad" : "good"}`;
  if (error) $("answer").scrollIntoView({ block: "nearest" });
  clearTimeout(timer);
  timer = setTimeout(() => setText($("answer"), ""), 6000);
}

/** `standings()` gives the lines as they are now. */
export function wireControls(standings) {
  // The second tap of a double tap would take the first one back.
  $("hush").onclick = ({ detail }) => detail < 2 && post("/api/silent", { silent: $("hush").ariaPressed !== "true" });
  for (const button of document.querySelectorAll("[data-notice]")) {
    const words = `“${button.textContent}”`;
    button.onclick = () => confirm(`Tell every table ${words}?`) && post("/api/notice", { notice: button.dataset.notice }, `${words} was sent.`);
  }
  $("clear").onclick = () => confirm("Clear all results and standings? This cannot be undone. Download the CSV first to keep them.") && post("/api/results/clear");

  const dialog = $("names");
  const ticked = () => [...dialog.querySelectorAll(":checked")].map((box) => box.value);
  dialog.onchange = () => {
    dialog.querySelector("[value=merge]").disabled = ticked().length < 2;
    dialog.querySelector("[value=split]").disabled = ticked().length !== 1;
  };
  $("edit-names").onclick = () => {
    const names = standings().map(({ player }) => player).sort(new Intl.Collator().compare);
    fill($("name-list"), names.map((name) => h("li", {}, h("label", { class: "inline" }, h("input", { type: "checkbox", value: name }), h("bdi", {}, name)))));
    dialog.returnValue = "";
    dialog.onchange();
    dialog.showModal();
  };
  dialog.onclose = () => {
    const names = ticked();
    const into = names[0]?.replace(/ \(.*\)$/, ""); // without the table that told it apart
    if (dialog.returnValue === "merge") post("/api/names/merge", { names, into });
    if (dialog.returnValue === "split") post("/api/names/split", { name: names[0] });
  };
}
