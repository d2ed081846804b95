// The live picture, what is laid over it, and marking the tray's outline.

import { post } from "./api.js";
import { $, fill, h, setText, svg } from "./dom.js";

const FRAME_GAP = 100; // milliseconds
const MOST_CORNERS = 12;
let corners = null; // a list, while the outline is being marked
let inView = true;
let ended = false;

export function showTray({ camera, tray, panel, first_half: firstHalf }) {
  ended = Boolean(camera?.problem);
  setText($("problem"), ended && `${camera.problem} Moves can still be typed, under More.`);
  setText($("advice"), camera?.advice);
  setText($("camera-name"), camera?.name);
  $("demo").hidden = $("throw").hidden = !camera?.demo;
  document.body.classList.toggle("demo", Boolean(camera?.demo));

  const rivals = panel?.roll_off ?? [];
  const sides = rivals.map((name, side) => (firstHalf && !side ? `${name}: ${firstHalf}` : name));
  $("halves").hidden = !rivals.length;
  $("halves").style.setProperty("--middle", `${tray.middle * 100}%`);
  fill($("halves"), sides.map((words) => h("div", {}, h("span", {}, words))));
}

/** Ask for one picture at a time, so that a slow phone or a slow Pi only lowers the frame rate. */
async function refresh() {
  let gap = ended ? 2000 : FRAME_GAP;
  if (!document.hidden && inView) {
    try {
      const response = await fetch("/api/picture.jpg", { signal: AbortSignal.timeout?.(5000) });
      if (response.status === 200) await show(await response.blob());
    } catch {
      gap = 2000;
    }
  }
  setTimeout(refresh, gap);
}

async function show(jpeg) {
  const picture = $("picture");
  const old = picture.src;
  picture.src = URL.createObjectURL(jpeg);
  try {
    await picture.decode();
    $("view").style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
    $("view").hidden = false;
  } finally {
    URL.revokeObjectURL(old);
  }
}

function setCorners(list) {
  corners = list;
  $("marking").hidden = !list;
  $("tray-tools").hidden = Boolean(list);
  $("view").classList.toggle("marking", Boolean(list));
  $("mark-save").disabled = !list || list.length < 3;
  const dots = list?.map(([x, y]) => svg("path", { d: `M${x} ${y}h0` }));
  fill($("marks"), list && svg("polygon", { points: list.join(" ") }), dots);
}

async function save(outline) {
  if (await post("/api/tray", { outline })) setCorners(null);
  else setCorners([]);
}

$("view").onclick = ({ clientX, clientY }) => {
  if (!corners || corners.length === MOST_CORNERS) return;
  const { left, top, width, height } = $("picture").getBoundingClientRect();
  const fraction = (part) => Math.min(1, Math.max(0, Number(part.toFixed(4))));
  setCorners([...corners, [fraction((clientX - left) / width), fraction((clientY - top) / height)]]);
};
$("mark").onclick = () => setCorners([]);
$("mark-cancel").onclick = () => setCorners(null);
$("mark-save").onclick = () => save(corners);
$("mark-clear").onclick = () => save(null);
$("throw").onclick = () => post("/api/demo/throw");

new IntersectionObserver((entries) => (inView = entries.at(-1).isIntersecting)).observe($("tray"));
refresh();
