// Noticing that the session has ended, so that no patient stays on the screen of a user who has left.

import { call } from "./api.js";
import { onLogoutInOtherTab } from "./logout.js";
import { site } from "./site.js";

const checkIntervalMs = 5000;
const checkTimeoutMs = 30_000;

/** From now on, dispatches "akin:expired" when the session ends, even if the user does nothing in this tab. */
export function watchSession() {
  onLogoutInOtherTab(reportEnd);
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
