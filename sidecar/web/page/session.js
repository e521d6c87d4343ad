// Noticing that the session has ended, so that no patient stays on the screen of a user who has left.

import { call } from "./api.js";
import { site } from "./site.js";

const checkIntervalMs = 5000;
const checkTimeoutMs = 30_000;

/**
 * This reaches Akin's other tabs at once. Browsers keep a frame in another site's page apart from them, so such a
 * frame and the tabs learn of each other's log-out from the periodic check.
 */
const otherTabs = new BroadcastChannel("akin-session");

/** Tells the browser's other tabs that the user has logged out. */
export function announceLogout() {
  otherTabs.postMessage("logged out");
}

/** From now on, dispatches "akin:expired" when the session ends, even if the user does nothing in this tab. */
export function watchSession() {
  otherTabs.addEventListener("message", reportEnd);
  setInterval(checkSession, checkIntervalMs);
  // Browsers slow down or stop the timers of a hidden tab.
  document.addEventListener("visibilitychange", checkSession);
}

function reportEnd() {
  dispatchEvent(new Event("akin:expired"));
}

/** Asks Akin whether the login that the page shows is still the browser's. */
async function checkSession() {
  const shown = site.session.caller;
  if (!shown) {
    return;
  }
  /** @type {Akin.Session} */
  let present;
  try {
    present = await call("GET /session", { signal: AbortSignal.timeout(checkTimeoutMs) });
  } catch {
    // The next check may get an answer.
    return;
  }
  const isOutOfDate = site.session.caller !== shown;
  if (!isOutOfDate && JSON.stringify(present.caller) !== JSON.stringify(shown)) {
    reportEnd();
  }
}
