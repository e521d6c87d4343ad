// How a screen is scrolled, focused and unfolded. A view names elements by order, UID or address, never by text.

import { byId } from "./dom.js";

/**
 * @typedef {object} View
 * @property {number} top how far the page is scrolled
 * @property {{left: number, top: number}[]} areas how far each area that scrolls by itself is
 * @property {boolean[]} unfolded whether each <details> is open
 * @property {{target: string, index: number}} [focus] the link or card that has the focus, among those with its target
 */

const scrollingAreas = ".scrolls, .report-text";

/** Only these get the focus back. A button that changes something must not wait under the Enter key. */
const links = "a, .card, .shot";

/** Any of these means that the user has taken over, and that the page must not move any more. */
const userInputs = ["wheel", "pointerdown", "keydown"];

/** @returns {View} */
export function captureView() {
  const screen = byId("screen");
  return {
    top: scrollY,
    areas: [...screen.querySelectorAll(scrollingAreas)].map((area) => ({ left: area.scrollLeft, top: area.scrollTop })),
    unfolded: [...screen.querySelectorAll("details")].map((details) => details.open),
    focus: captureFocus(screen),
  };
}

/** @param {HTMLElement} screen */
function captureFocus(screen) {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || !focused.matches(links)) {
    return undefined;
  }
  const target = targetOf(focused);
  return { target, index: linksTo(target, screen).indexOf(focused) };
}

/**
 * Returns the UID of the image that a link or card belongs to, or else its address.
 * @param {Element} link
 */
function targetOf(link) {
  return link.closest("[data-uid]")?.getAttribute("data-uid") ?? link.getAttribute("href") ?? "";
}

/**
 * @param {string} target
 * @param {HTMLElement} screen
 */
function linksTo(target, screen) {
  const all = /** @type {HTMLElement[]} */ ([...screen.querySelectorAll(links)]);
  return all.filter((link) => targetOf(link) === target);
}

/**
 * Waits until a screen's parts have loaded, and gives it a view.
 * @param {HTMLElement} screen
 * @param {View | undefined} view
 * @param {AbortSignal} signal aborts when the user leaves the screen
 */
export async function restoreView(screen, view, signal) {
  const takenOver = new AbortController();

  /** @param {Event} event */
  function onInput(event) {
    // Back's own shortcut has one of these keys, which the user may still be holding down.
    const isShortcut = event instanceof KeyboardEvent && (event.altKey || event.metaKey);
    if (!isShortcut) {
      takenOver.abort();
    }
  }

  for (const type of userInputs) {
    addEventListener(type, onInput, { signal, passive: true });
  }
  await untilLoaded(screen, AbortSignal.any([signal, takenOver.signal]));
  if (!view || signal.aborted || takenOver.signal.aborted) {
    return;
  }

  screen.querySelectorAll("details").forEach((details, index) => {
    details.open = view.unfolded[index] ?? details.open;
  });
  screen.querySelectorAll(scrollingAreas).forEach((area, index) => area.scrollTo(view.areas[index]));
  if (view.focus) {
    linksTo(view.focus.target, screen)[view.focus.index]?.focus({ preventScroll: true });
  }
  scrollTo(0, view.top);
}

/**
 * Waits until no part of a screen is marked as busy, or the signal aborts.
 * @param {HTMLElement} screen
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function untilLoaded(screen, signal) {
  return new Promise((resolve) => {
    const observer = new MutationObserver(check);

    function check() {
      if (signal.aborted || !screen.querySelector('[aria-busy="true"]')) {
        observer.disconnect();
        resolve();
      }
    }

    observer.observe(screen, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
    signal.addEventListener("abort", check);
    check();
  });
}
