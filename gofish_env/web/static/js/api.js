// This device's secret token, and requests to the server.

/** It holds this device's seats. Only the server is ever sent it. */
export const token = (localStorage.token ??= randomHex(16));

export async function fetchOk(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function fetchJson(path, options) {
  return (await fetchOk(path, options)).json();
}

function randomHex(bytes) {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
