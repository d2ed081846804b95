// The hall's events. Read with fetch: EventSource shows neither heartbeats nor why it was refused.

const QUIET = 12_000; // milliseconds with no heartbeat, after which the line is taken for dead
const RETRY = 1500;

/** For ever: `opened()` at each connection, `heard(name, content)`, and `lost(why)`. */
export async function follow({ opened, heard, lost }) {
  for (;;) {
    const line = new AbortController();
    let timer;
    const watch = () => {
      clearTimeout(timer);
      timer = setTimeout(() => line.abort(), QUIET);
    };
    let why = "Not connected to the hall. This may be out of date. Trying again…";
    try {
      watch();
      const response = await fetch("/api/events", { signal: line.signal });
      if (response.status === 401) return location.reload(); // the code has changed
      if (response.ok) {
        opened();
        await read(response.body.pipeThrough(new TextDecoderStream()).getReader(), watch, heard);
      } else why = (await response.json()).error;
    } catch {
      line.abort(); // however it ended, the remedy is the same
    }
    clearTimeout(timer);
    lost(why);
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

async function read(reader, watch, heard) {
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    watch();
    const events = (rest + part.value).split("\n\n");
    rest = events.pop();
    for (const event of events) {
      const [name, data] = [/^event: (.*)/m, /^data: (.*)/m].map((field) => field.exec(event)?.[1]);
      if (data) heard(name, JSON.parse(data));
    }
  }
}
