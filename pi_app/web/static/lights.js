// The pins, real or mock, as lights on the page.

export function showLights(pins) {
  for (const light of document.querySelectorAll("[data-pin]")) {
    light.classList.toggle("on", Boolean(pins[light.dataset.pin]?.on));
  }
  const colours = [pins.red?.on, pins.green?.on, pins.blue?.on];
  for (const light of document.querySelectorAll(".status-light")) {
    light.classList.toggle("on", colours.includes(true));
    light.style.setProperty("--glow", `rgb(${colours.map((on) => (on ? 245 : 70))})`);
  }
}
