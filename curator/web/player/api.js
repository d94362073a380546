// Requests to the server.

const PATIENCE_MS = 120_000;

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(status === 401 ? "Your link no longer works. Ask the project's owner for a new one." : message);
    this.status = status;
  }
}

/** @param {string} path @param {Record<string, any>} parameters @param {RequestInit} [options] */
export function get(path, parameters = {}, options = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if (value != null && value !== "") query.append(name, value);
  }
  return request(`${path}?${query}`, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
}

/** @param {string} path @param {unknown} body @param {RequestInit} [options] */
export function post(path, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomId(bytes = 16) {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
