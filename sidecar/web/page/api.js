// Calls to Akin's public API. The session's cookie authenticates them.

export const apiPrefix = "/api/v1";

/** A Problem is a refusal by the API. Its status is 0 if there was no answer at all. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {object} [more]
   * @param {string} [more.plain] the same for a reader, if detail has words that only an operator can use
   * @param {string} [more.possible_kind] the kind of image as which a refused file would be taken
   */
  constructor(status, detail, { plain, possible_kind } = {}) {
    super(detail);
    this.status = status;
    this.plain = plain;
    this.possibleKind = possible_kind;
  }
}

/**
 * Tells whether an error is the API's refusal with a given HTTP status.
 * @param {unknown} error
 * @param {number} status
 * @returns {error is Problem}
 */
export function hasStatus(error, status) {
  return error instanceof Problem && error.status === status;
}

/** @typedef {Record<string, string | number | boolean | undefined | null>} Query */
/** @typedef {{query?: Query, body?: object, version?: string, signal?: AbortSignal}} Options */

/**
 * Returns "?name=value&…" without the empty values, or "" if none is left.
 * @param {Query} query
 */
export function queryString(query) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value) {
      parameters.append(name, String(value));
    }
  }
  const text = parameters.toString();
  return text ? `?${text}` : "";
}

/** These parameters may name a patient. They go in a header, because proxies and browsers log addresses. */
const privateParameters = ["q", "patient", "name", "accession", "says", "subject"];

/**
 * Parts the parameters that may stand in an address from those that may name a patient.
 * @param {Query} query
 */
export function splitPrivate(query) {
  const entries = Object.entries(query);
  return {
    open: Object.fromEntries(entries.filter(([name]) => !privateParameters.includes(name))),
    hidden: Object.fromEntries(entries.filter(([name]) => privateParameters.includes(name))),
  };
}

/**
 * Sends a request and returns the response. It throws a Problem unless the request succeeded or was aborted.
 * @param {string} route the method and the path, such as "GET /status"
 * @param {Options} options a body that is not a FormData is sent as JSON, and a version as If-Match
 */
export async function request(route, { query = {}, body, version, signal } = {}) {
  const [method, path] = route.split(" ");
  const headers = new Headers();
  /** @type {RequestInit} */
  const init = { method, headers, signal };
  const { open, hidden } = splitPrivate(query);
  const hiddenText = queryString(hidden).slice("?".length);
  if (hiddenText) {
    headers.set("Akin-Query", hiddenText);
  }
  if (version) {
    headers.set("If-Match", `"${version}"`);
  }
  if (body instanceof FormData) {
    init.body = body;
  } else if (body !== undefined) {
    init.body = JSON.stringify(body);
    headers.set("Content-Type", "application/json");
  }

  let response;
  try {
    response = await fetch(apiPrefix + path + queryString(open), init);
  } catch (error) {
    throw signal?.aborted ? error : new Problem(0, "Akin does not answer");
  }
  if (response.ok) {
    return response;
  }

  // On /session, a 401 means a wrong credential. Anywhere else it means that the session has ended.
  if (response.status === 401 && path !== "/session") {
    dispatchEvent(new Event("akin:expired"));
  }
  // An error page from a proxy is not JSON.
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `the server answered ${response.status}`, problem);
}

/**
 * Sends a request and returns the JSON of its answer.
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(route, options) {
  const response = await request(route, options);
  return response.json();
}

/**
 * Calls an operation on a stored image.
 * @param {Pick<Akin.Summary, "sop_instance_uid" | "archive">} image
 * @param {string} route such as "PUT /correction", or just "GET" for the image's record
 * @param {Options} options
 */
export function callOnImage(image, route, options = {}) {
  const [method, operation = ""] = route.split(" ");
  const path = `/instances/${encodeURIComponent(image.sop_instance_uid)}${operation}`;
  return call(`${method} ${path}`, { ...options, query: { ...options.query, archive: image.archive } });
}

/**
 * Returns the body of a request that uploads an image, and perhaps a marking of it.
 * @param {File} file
 * @param {Akin.Outlines} [marking]
 */
export function uploadForm(file, marking) {
  const form = new FormData();
  // The file is sent under the name "image", because its own name may be a patient's.
  form.append("image", file, "image");
  if (marking) {
    form.append("marking", JSON.stringify(marking));
  }
  return form;
}

/**
 * Finds the cases that are like a stored image or a dropped file.
 * @param {Akin.Subject} subject
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {Akin.Outlines} [marking]
 * @returns {Promise<Akin.Results>}
 */
export function search({ file, frame, record }, query, signal, marking) {
  const body = file
    ? uploadForm(file, marking)
    : { sop_instance_uid: record?.sop_instance_uid, held_by: record?.archive, marking };
  return call("POST /search", { query: { ...query, frame }, body, signal });
}
