// Calls to Akin's public API. The session's cookie authenticates them.

export const prefix = "/api/v1";

/** A refusal by the API, or with status 0, no answer at all. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @typedef {Record<string, string | number | boolean | undefined | null>} Query */
/** @typedef {{query?: Query, body?: object, signal?: AbortSignal}} Options */

/**
 * @param {Query} query
 * @returns {string} "?…" without the empty values, or ""
 */
export function queryString(query) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/**
 * @param {string} route such as "GET /status"
 * @param {Options} options a body that is no file or form is sent as JSON
 */
export async function request(route, { query = {}, body, signal } = {}) {
  const [method, path] = route.split(" ");
  const raw = body instanceof FormData || body === undefined;
  const response = await fetch(prefix + path + queryString(query), {
    method, signal, body: raw ? body : JSON.stringify(body), headers: raw ? {} : { "Content-Type": "application/json" },
  }).catch((error) => {
    throw signal?.aborted ? error : new Problem(0, "Akin does not answer");
  });
  if (response.ok) {
    return response;
  }
  if (response.status === 401 && path !== "/session") {
    dispatchEvent(new Event("akin:expired"));
  }
  const problem = await response.json().catch(() => ({})); // a proxy's error is not JSON
  throw new Problem(response.status, problem.detail ?? `the server answered ${response.status}`);
}

/**
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<any>} the answer's JSON
 */
export const call = async (route, options) => (await request(route, options)).json();

/**
 * Calls an operation on a stored image.
 * @param {Pick<Akin.Summary, "sop_instance_uid" | "archive">} image
 * @param {string} route such as "PUT /correction", or "GET" for the record
 * @param {Options} options
 */
export function callOn(image, route, options = {}) {
  const [method, path = ""] = route.split(" ");
  return call(`${method} /instances/${encodeURIComponent(image.sop_instance_uid)}${path}`, { ...options, query: { archive: image.archive } });
}

/**
 * @param {File} file
 * @param {Akin.Outlines} [marking]
 */
export function upload(file, marking) {
  const form = new FormData();
  form.append("image", file, "image"); // its own name may be a patient's
  if (marking) {
    form.append("marking", JSON.stringify(marking));
  }
  return form;
}

/**
 * @param {Akin.Subject} subject
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {Akin.Outlines} [marking]
 * @returns {Promise<Akin.Results>}
 */
export function search({ file, record }, query, signal, marking) {
  const body = file ? upload(file, marking) : { sop_instance_uid: record?.sop_instance_uid, held_by: record?.archive, marking };
  return call("POST /search", { query, body, signal });
}

/**
 * Runs a task again and again, never twice at once, until it returns false or the signal aborts. A hidden tab rests.
 * @param {number} pause in milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean | void>} task a failure is passed over, as the next run may succeed
 */
export function poll(pause, signal, task) {
  setTimeout(async () => {
    if (!signal.aborted && (document.hidden || (await task().catch(() => true)) !== false)) {
      poll(pause, signal, task);
    }
  }, pause);
}

/**
 * Follows a record until none of its reports is on its way.
 * @param {() => Akin.Image} present
 * @param {(record: Akin.Image) => void} changed
 * @param {AbortSignal} signal
 */
export function followReports(present, changed, signal) {
  poll(1500, signal, async () => {
    const before = present();
    if ([before, ...(before.cervigram?.markings ?? [])].some(({ report }) => report?.state === "pending")) {
      const now = await callOn(before, "GET", { signal });
      if (present() === before && JSON.stringify(now) !== JSON.stringify(before)) {
        changed(now);
      }
    }
  });
}
