// A stream of server-sent events that notices a dead line, and says why it was refused.

const QUIET = 12_000; // milliseconds with no heartbeat, after which the line is taken for dead
export const RETRY = 1500;
const LOST = "Not connected. This may be out of date. Trying again…";

/** Follow `url`, again after every break, until the function that this returns is called. */
export function follow(url, { opened, heard, lost }) {
  let source, timer;
  let stopped = false;

  function open() {
    source = new EventSource(`${url}&pairs`);
    source.onopen = opened;
    source.onerror = retry;
    source.onmessage = ({ data }) => {
      alive();
      const [name, content] = JSON.parse(data);
      if (name) heard(name, content);
    };
    alive();
  }

  function alive() {
    clearTimeout(timer);
    timer = setTimeout(retry, QUIET);
  }

  async function retry() {
    const refused = source.readyState === EventSource.CLOSED;
    source.close();
    clearTimeout(timer);
    const why = (refused && (await refusal(url).catch(() => null))) || LOST;
    if (stopped) return;
    lost(why);
    timer = setTimeout(open, RETRY);
  }

  open();
  return () => {
    stopped = true;
    source.close();
    clearTimeout(timer);
  };
}

/** EventSource keeps the reason to itself, so this asks again. */
async function refusal(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout?.(RETRY) });
  if (response.status === 401) location.reload(); // the code has changed
  return response.ok ? response.body.cancel() : (await response.json()).error;
}
