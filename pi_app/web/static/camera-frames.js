// Sends a video's frames to the table: every one while something moves, and few of a still tray.
// A frame for which the link has no room is dropped, never queued.

const LONGEST_SIDE = 1280;
const QUALITY = 0.7;
const UNDER_WAY = 3; // two are sent while the answer to the first comes back
const SHORTEST_GAP = 0.025; // seconds
const STILL_GAP = 0.3;
const BUSY_FOR = 1.5; // after the last movement, since dice are called as they stop
const REFUSED_GAP = 0.5;
const PATIENCE = 2000; // milliseconds
const GRID = 96; // cells across the small copy in which movement is looked for
const CHANGE = 14; // of 255, in any one cell

/** `answered` gets each of the table's answers with its `status`. `moved` is told of movement. */
export function sendFrames(video, { answered, moved }) {
  const sender = crypto.getRandomValues(new Uint32Array(1))[0];
  const [picture, small] = [document.createElement("canvas"), document.createElement("canvas")];
  const cells = small.getContext("2d", { willReadFrequently: true });
  let [underWay, sentAt, movedAt, refused] = [0, -Infinity, -Infinity, false];
  let sentCells, videoTime;

  function look(now, frame) {
    next();
    if (!video.videoWidth || document.hidden || (!frame && video.currentTime === videoTime)) return;
    videoTime = video.currentTime;
    const at = (frame?.captureTime ?? now) / 1000;
    if (underWay >= UNDER_WAY || at - sentAt < (refused ? REFUSED_GAP : SHORTEST_GAP)) return;
    draw(cells, GRID);
    const { data } = cells.getImageData(0, 0, small.width, small.height);
    if (data.some((level, place) => !(Math.abs(level - sentCells?.[place]) <= CHANGE))) {
      movedAt = at;
      moved();
    }
    if (at - movedAt > BUSY_FOR && at - sentAt < STILL_GAP) return;
    [sentAt, sentCells] = [at, data];
    send(at);
  }

  function draw(pen, longestSide) {
    const scale = Math.min(1, longestSide / Math.max(video.videoWidth, video.videoHeight));
    const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * scale));
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.imageSmoothingQuality = "medium"; // an average, or the sensor's noise would pass for movement
    pen.drawImage(video, 0, 0, width, height);
  }

  async function send(at) {
    underWay++;
    let answer = { status: 0, error: "The table cannot be reached. Trying again…" };
    try {
      draw(picture.getContext("2d"), LONGEST_SIDE);
      // toBlob would wait for the browser to be idle, which takes several frames.
      const body = Uint8Array.from(atob(picture.toDataURL("image/jpeg", QUALITY).split(",")[1]), (letter) => letter.charCodeAt(0));
      const request = { method: "POST", body, headers: { "Content-Type": "image/jpeg" }, signal: AbortSignal.timeout?.(PATIENCE) };
      const response = await fetch(`/api/frame?at=${at.toFixed(3)}&sender=${sender}`, request);
      answer = { ...(await response.json()), status: response.status };
    } catch {
      // the next frame tries again
    }
    underWay--;
    refused = answer.status !== 200;
    answered(answer);
  }

  const next = () => (video.requestVideoFrameCallback ? video.requestVideoFrameCallback(look) : requestAnimationFrame(look));
  next();
}
