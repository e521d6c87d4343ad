// Who is logged in, and what the page needs to know of the installation.

import { call } from "./api.js";

export const site = {
  /** @type {Akin.Session} */
  session: { logins: [] },
  /** @type {Akin.Term[]} */
  terms: [],
  /** @type {Record<string, string>} templates of addresses, by archive */
  viewers: {},
  /** @type {Akin.Status} as of the login */
  status: { version: "", tagging: "", report_threshold: 0, images: 0, archives: [] },
};

export const framed = window.parent !== window;

/** Asks who is logged in, and if someone is, for the rest. */
export async function loadSite() {
  /** @type {Akin.Session} */
  const session = await call("GET /session");
  if (session.caller) {
    const [{ terms }, { urls }, status] = await Promise.all([call("GET /irma/terms"), call("GET /viewers"), call("GET /status")]);
    Object.assign(site, { terms, viewers: urls, status });
  }
  site.session = session;
}

/** @param {{token: string} | {link: string}} credential */
export async function logIn(credential) {
  // A partitioned cookie needs a secure context. Without one, only a frame of the same site can work.
  await call("POST /session", { body: { ...credential, framed: framed && isSecureContext } });
  await loadSite();
  if (!site.session.caller) {
    throw new Error("the browser did not keep the login's cookie; inside another site's page, Akin needs HTTPS");
  }
}

/**
 * Only hides what would be refused; the API decides.
 * @param {Akin.Role} role
 */
export function may(role) {
  const roles = ["reader", "annotator", "admin"];
  return roles.indexOf(site.session.caller?.role ?? "") >= roles.indexOf(role);
}

export const seesCervigrams = () => site.session.caller?.grants.includes("cervigrams") ?? false;

/** @param {string} archive */
export const takesReports = (archive) => site.status.archives.some((a) => a.name === archive && a.write_reports);
