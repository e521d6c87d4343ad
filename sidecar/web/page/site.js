// Who is logged in, and what the page needs to know of the installation.

import { call } from "./api.js";

/** The state that all screens share. */
export const site = {
  /** @type {Akin.Session} */
  session: { logins: [] },
  /** @type {Akin.Term[]} the terms of the IRMA code */
  terms: [],
  /** @type {Record<string, string>} the template of a viewer's address, by the name of the archive that it shows */
  viewers: {},
  /** @type {Akin.Status} fetched at the login, and again by each screen that depends on it */
  status: { version: "", tagging: "", report_threshold: 0, images: 0, archives: [] },
};

/** Whether the page is inside another page's frame, such as a viewer's side panel. */
export const framed = window.parent !== window;

/** The roles in ascending order: each may do all that those before it may. */
const roles = ["reader", "annotator", "admin"];

/** Asks who is logged in. If someone is, it fetches the rest of `site` too. */
export async function loadSite() {
  /** @type {Akin.Session} */
  const session = await call("GET /session");
  if (session.caller) {
    const [irma, viewers, status] = await Promise.all([
      call("GET /irma/terms"),
      call("GET /viewers"),
      call("GET /status"),
    ]);
    site.terms = irma.terms;
    site.viewers = viewers.urls;
    site.status = status;
  }
  site.session = session;
}

/**
 * Starts a session, and loads the site.
 * @param {{token: string} | {link: string}} credential
 */
export async function logIn(credential) {
  // A frame in another site's page needs a partitioned cookie, which browsers keep only in a secure context.
  // Elsewhere the page asks for an ordinary cookie, which still works in a frame of the same site.
  const partitionedCookie = framed && isSecureContext;
  await call("POST /session", { body: { ...credential, framed: partitionedCookie } });
  await loadSite();
  if (!site.session.caller) {
    throw new Error("the browser did not keep the login's cookie; inside another site's page, Akin needs HTTPS");
  }
}

/**
 * Tells whether the user has a role or a higher one. The page uses this only to hide what the API would refuse.
 * @param {Akin.Role} role
 */
export function hasRole(role) {
  const ownRole = site.session.caller?.role ?? "";
  return roles.indexOf(ownRole) >= roles.indexOf(role);
}

export function maySeeNames() {
  return site.session.caller?.grants.includes("names") ?? false;
}

export function maySeeCervigrams() {
  return site.session.caller?.grants.includes("cervigrams") ?? false;
}

/**
 * Tells whether Akin writes reports into an archive.
 * @param {string} archiveName
 */
export function takesReports(archiveName) {
  return site.status.archives.some((archive) => archive.name === archiveName && archive.write_reports);
}
