// Presses every enabled button that may make a move, and gives the moves without sending them.
async () => {
  await import("/static/sheets/building.js"); // so that its sheets open at once
  const sent = [];
  const { fetch } = window;
  window.fetch = async (path, request) => {
    if (path !== "/api/move") return fetch(path, request);
    sent.push(request.body.text());
    return new Response("{}", { status: 400 });
  };
  const top = () => [...document.querySelectorAll("dialog[open]")].pop();
  const BUTTONS = ":is(#question, #dock, #tray-buttons, .usual, .menu-moves, dialog:not(:has(.menu-moves)) :is(.sheet-body, .sheet-foot)) button, #undo, #pause, #more";

  async function pressAll(root) {
    // A press may redraw the buttons, so they are found again each time.
    for (let n = 0; n < 40; n++) {
      const button = [...root.querySelectorAll(BUTTONS)].filter((each) => !each.disabled && each.checkVisibility())[n];
      if (!button) return;
      if (/Type a move|Stop testing|Another game|Go on testing|^Set$/.test(button.textContent)) continue; // these send no move of their own
      const before = top();
      button.click();
      await new Promise((resolve) => setTimeout(resolve));
      const opened = top();
      if (opened && opened !== before && opened !== root) await pressAll(opened), opened.close();
    }
  }

  await pressAll(document.body);
  window.fetch = fetch;
  return [...new Set(await Promise.all(sent))].map(JSON.parse);
}
