// Messages to the user: empty states, warnings, errors and toasts.

import { Problem } from "../api.js";
import { byId, h, setContent } from "../dom.js";
import { currentRoute } from "../router.js";
import { hasRole } from "../site.js";
import { asSentence } from "../words.js";

const toastLifetimeMs = 5000;

/**
 * Says why an action failed after its user had left. The key is the place of the route where it began.
 * @type {Map<string, string>}
 */
const unseenErrors = new Map();

/**
 * Sets what stands between backticks as code, which is how the API's messages mark commands.
 * @param {string} text
 */
export function withCodeSpans(text) {
  return text.split("`").map((part, index) => {
    const isBetweenBackticks = index % 2 === 1;
    return isBetweenBackticks ? h("code", {}, part) : part;
  });
}

/**
 * Returns a message as a sentence for the present user. An administrator gets the detail, which may name a command or
 * a setting. Anyone else gets the plain wording, if there is one.
 * @param {Akin.Message} message
 */
export function sentenceForUser({ detail, plain }) {
  return asSentence(plain && !hasRole("admin") ? plain : detail);
}

/**
 * Returns an error's message as a sentence.
 * @param {unknown} error
 */
export function errorText(error) {
  if (error instanceof Problem) {
    return sentenceForUser({ detail: error.message, plain: error.plain });
  }
  return asSentence(error instanceof Error ? error.message : String(error));
}

/**
 * Returns what a screen or a list shows when it has no content.
 * @param {string} title
 * @param {import("../dom.js").Child[]} children
 */
export function emptyState(title, ...children) {
  return h("div", { class: "empty" }, h("h2", {}, title), ...children);
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry] if it is given, the notice has a button that calls it
 */
export function errorNotice(error, retry) {
  const message = h("p", {}, withCodeSpans(errorText(error)));
  const retryButton = retry && h("button", { type: "button", onclick: () => retry() }, "Try again");
  return h("div", { class: "notice bad", role: "alert" }, message, retryButton);
}

/** @param {string} text */
export function warningNotice(text) {
  return h("div", { class: "notice warn" }, h("p", {}, withCodeSpans(text)));
}

/**
 * Shows a message in the corner of the page for a few seconds.
 * @param {string} text
 * @param {AbortSignal} [screenSignal] keeps a message about one screen from appearing on the next
 */
export function showToast(text, screenSignal) {
  if (screenSignal?.aborted) {
    return;
  }
  const toast = h("div", { class: "notice" }, h("p", {}, withCodeSpans(text)));
  setTimeout(() => toast.remove(), toastLifetimeMs);
  setContent(byId("toast"), toast);
}

/**
 * Runs an action, and shows its failure on the screen where it began. On another screen it would seem to be about
 * another patient, so if the user has left, it waits for their return, by whatever way.
 * @param {() => unknown} action
 */
export async function reportingFailure(action) {
  const route = currentRoute();
  try {
    await action();
  } catch (error) {
    const wasCancelled = error instanceof DOMException && error.name === "AbortError";
    if (wasCancelled) {
      return;
    }
    if (route?.place === currentRoute()?.place) {
      showErrorToast(error);
    } else if (route) {
      unseenErrors.set(route.place, errorText(error));
    }
  }
}

/** Shows the failure of an action that ended after the user had left the present screen. */
export function showUnseenError() {
  const place = currentRoute()?.place;
  if (place && unseenErrors.has(place)) {
    showErrorToast(`What you last did here has failed. ${unseenErrors.get(place)}`);
    unseenErrors.delete(place);
  }
}

/**
 * Shows an error in the corner of the page, until the user dismisses it or leaves the screen.
 * @param {unknown} error
 */
function showErrorToast(error) {
  const message = h("p", {}, withCodeSpans(errorText(error)));
  const toast = h("div", { class: "notice bad" }, message);
  toast.append(h("button", { type: "button", onclick: () => toast.remove() }, "Dismiss"));
  setContent(byId("toast"), toast);
}
