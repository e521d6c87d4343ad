// Logging out, even while Akin does not answer. Only Akin can end a session, since no script can reach its cookie.
// So the browser keeps a note of the log-out until Akin has taken it, and shows nobody a patient in the meantime.

import { call } from "./api.js";
import { h } from "./dom.js";
import { actionButton } from "./parts/controls.js";
import { emptyState } from "./parts/notice.js";
import { poll } from "./polling.js";

const noteName = "akin-logging-out";
const retryPauseMs = 3000;
const timeoutMs = 10_000;

/** This stands in for the note in a browser that refuses its storage, as some do to a frame in another site's page. */
let isNotedInMemory = false;

/** Notes that the user has logged out, for this tab and the others, and for after a reload. */
export function noteLogout() {
  try {
    localStorage.setItem(noteName, "true");
  } catch {
    isNotedInMemory = true;
  }
}

/**
 * Calls a listener as soon as another tab has noted a log-out. Browsers keep a frame in another site's page apart from
 * the tabs, so such a frame and the tabs learn of each other's log-out only by asking Akin.
 * @param {() => void} listener
 */
export function onLogoutInOtherTab(listener) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key === noteName && newValue) {
      listener();
    }
  });
}

function hasNote() {
  try {
    return isNotedInMemory || localStorage.getItem(noteName) !== null;
  } catch {
    return false;
  }
}

function removeNote() {
  if (isNotedInMemory) {
    isNotedInMemory = false;
  } else {
    localStorage.removeItem(noteName);
  }
}

/** Has Akin end the session, if a log-out waits for that. It returns false if one still waits. */
export async function finishLogout() {
  if (!hasNote()) {
    return true;
  }
  try {
    await call("DELETE /session", { signal: AbortSignal.timeout(timeoutMs) });
  } catch {
    return false;
  }
  removeNote();
  return true;
}

/**
 * Returns the screen that stands in the login's place while a log-out waits.
 * @param {() => unknown} showScreen
 * @param {AbortSignal} signal
 */
export function unfinishedLogoutScreen(showScreen, signal) {
  poll(retryPauseMs, signal, async () => {
    const isFinished = await finishLogout();
    if (isFinished && !signal.aborted) {
      showScreen();
    }
  });
  return emptyState(
    "Akin does not answer",
    h("p", {}, "This browser shows nothing more of your work. It finishes your log-out as soon as Akin is back."),
    actionButton("Try again", showScreen),
  );
}
