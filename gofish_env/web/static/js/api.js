// This device's secret token, and requests to the server.

import { pause } from "./motion.js";
import { toast } from "./toast.js";

const PATIENCE_MS = 6_000;
const RETRY_SECONDS = 1;

/** It holds this device's seats. Only the server is ever sent it. */
export const token = () => localStorage.token;

export function makeToken() {
  const random = crypto.getRandomValues(new Uint8Array(16));
  localStorage.token ??= Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** It gives up after a few seconds, unless it has a `signal` of its own. */
export async function fetchOk(path, options = {}) {
  const headers = { Authorization: `Bearer ${token()}` };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(path, { signal, ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function fetchJson(path, options) {
  return (await fetchOk(path, options)).json();
}

/** For what a page cannot do without: try until it works, and say so meanwhile. */
export async function persist(request) {
  for (let failures = 0; ; failures++) {
    try {
      const answer = await request();
      if (failures) toast("");
      return answer;
    } catch (error) {
      toast(`${error.message} Trying again…`);
      await pause(RETRY_SECONDS);
    }
  }
}
