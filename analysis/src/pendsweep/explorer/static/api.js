// Requests to the server. The token travels in a header: a cookie would also go to every other local port.

const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";

export async function ask(name, question = {}) {
  let response;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Pendsweep-Token": token },
      body: JSON.stringify(question),
    });
  } catch {
    throw new Error("The explorer does not answer; check that it, and any ssh tunnel, is still running.");
  }
  const answer = await response.json().catch(() => ({ error: `The request failed (${response.status}).` }));
  if (answer.error) throw Object.assign(new Error(answer.error), { field: answer.field });
  return answer;
}

// Runs one task at a time and, of those asked for meanwhile, only the last, so that a dragged slider or a
// burst of clicks neither floods the server nor ends on a stale answer.
export function latestOnly() {
  let waiting = null;
  let running = false;
  return async (task) => {
    waiting = task;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await next();
      }
    } finally {
      running = false;
    }
  };
}
