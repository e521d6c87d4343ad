// The browser's history. A screen keeps its state in its Route, so that Back and Forward return to it as it was.
//
// | state                                          | is kept in                     | outlasts a reload |
// | filters, pages of a list, an open comparison   | the address                    | yes               |
// | scroll, focus, unfolded sections               | the history's entry            | yes               |
// | whatever may name a patient or quote a report  | this page's memory             | no                |
//
// The browser writes the first two to its disk. All three belong to one user, and no other gets them back.

import { queryString, splitPrivate } from "./api.js";
import { framed } from "./site.js";
import { randomID } from "./vault.js";
import { captureView, restoreView } from "./view.js";

/**
 * @typedef {object} Entry what the history keeps beside an address
 * @property {string} visit names one visit to a screen. The entry that a dialog adds is of the same visit.
 * @property {string} user
 * @property {boolean} [isDialog]
 * @property {import("./view.js").View} [view]
 */

/**
 * @typedef {object} Memory what this page remembers of one visit
 * @property {import("./api.js").Query} [privateValues] the parameters that must not stand in an address
 * @property {import("./view.js").View} [view]
 * @property {import("./parts/lookup.js").Lookup} [lookup]
 * @property {number} [newestPosition] of the first row of the worklist
 * @property {import("./api.js").Query} [privateQueueFilters] those of the queue from which a case was opened
 * @property {Set<string>} [unfoldedLabels]
 */

/** No browser keeps more than so many entries in a tab's history. */
const maxVisits = 100;

/** @type {Map<string, Memory>} by visit, with the one that was shown longest ago first */
const memories = new Map();

/** @type {{address: string, memory: Memory} | undefined} what the link that was last clicked hands to its screen */
let handedOn;

/** @type {Route | undefined} */
let shownRoute;

/** Takes apart the address, which has the form #/SCREEN/ID?QUERY. */
export function parseAddress() {
  const [path, query] = location.hash.slice("#".length).split("?");
  const [, screen, id = ""] = path.split("/");
  return { screen: screen || "worklist", id, query: new URLSearchParams(query) };
}

/** Returns the route of the screen that is shown. There is none while the login is. */
export function currentRoute() {
  return shownRoute?.signal.aborted ? undefined : shownRoute;
}

/**
 * Waits for an answer that will open a dialog or change the address. If the user has left the screen by then, it throws
 * an AbortError, because the answer is about a patient who is no longer the one on the screen.
 * @template T
 * @param {Promise<T>} answer
 */
export async function whileOnScreen(answer) {
  const route = shownRoute;
  const value = await answer;
  route?.signal.throwIfAborted();
  return value;
}

/**
 * Starts following the history.
 * @param {() => unknown} showScreen is called when the user goes to another screen, or to another visit of the same
 */
export function startRouter(showScreen) {
  history.scrollRestoration = "manual";
  // Browsers send this event for a link to a fragment too.
  addEventListener("popstate", () => {
    const route = currentRoute();
    if (route && route.visit === history.state?.visit) {
      route.followHistory();
    } else {
      showScreen();
    }
  });
  for (const type of ["scrollend", "toggle"]) {
    addEventListener(type, () => currentRoute()?.saveView(), { capture: true });
  }
}

/**
 * Returns the route of the present address, with its state if the same user has been there before.
 * @param {string} user
 * @param {string[]} subjectParameters those that say what the screen shows. Another user gets only these.
 * @param {AbortSignal} signal aborts when the user leaves
 */
export function enterRoute(user, subjectParameters, signal) {
  signal.throwIfAborted();
  if (history.state && history.state.user !== user) {
    clearEntry(subjectParameters);
  }
  /** @type {Entry} */
  const entry = history.state ?? { visit: randomID(), user };
  const handed = handedOn?.address === location.hash ? handedOn.memory : undefined;
  const memory = memories.get(entry.visit) ?? { ...handed, view: entry.view };
  handedOn = undefined;

  memories.delete(entry.visit);
  memories.set(entry.visit, memory);
  if (memories.size > maxVisits) {
    const [oldest] = memories.keys();
    memories.delete(oldest);
  }
  history.replaceState(entry, "");
  shownRoute = new Route(entry.visit, `${user} ${subjectAddress(subjectParameters)}`, memory, signal);
  return shownRoute;
}

/**
 * Takes all state out of the present address and its entry.
 * @param {string[]} subjectParameters are left in the address
 */
export function clearEntry(subjectParameters) {
  history.replaceState(null, "", subjectAddress(subjectParameters));
}

/**
 * Returns the present address without any user's state.
 * @param {string[]} subjectParameters
 */
function subjectAddress(subjectParameters) {
  const { screen, id, query } = parseAddress();
  const kept = Object.fromEntries(subjectParameters.map((name) => [name, query.get(name)]));
  return addressOf(screen, id, kept);
}

/** Forgets what the page remembers of every visit. */
export function forgetVisits() {
  memories.clear();
  handedOn = undefined;
}

/**
 * Returns the attributes of a link that hands its screen some state which must not stand in the address.
 * @param {string} address
 * @param {Memory} memory
 */
export function linkWithMemory(address, memory) {
  function onclick() {
    handedOn = { address, memory };
  }
  return { href: address, onclick };
}

/**
 * @param {string} screen
 * @param {string} id
 * @param {import("./api.js").Query} query
 */
function addressOf(screen, id, query) {
  const path = id ? `#/${screen}/${id}` : `#/${screen}`;
  return path + queryString(query);
}

/** A Route is one visit to a screen. Once the user has left it, it no longer changes the address. */
export class Route {
  /** @type {Map<string, (item: string) => HTMLDialogElement | undefined>} */
  #dialogOpeners = new Map();

  /** @type {HTMLDialogElement | undefined} the open dialog that the address names */
  #dialog;

  /** This is true from the closing of a dialog until the history has gone back from the dialog's entry. */
  #isGoingBack = false;

  /** Until the view is restored, the page's own scroll and focus are not worth keeping. */
  #hasView = false;

  /**
   * @param {string} visit
   * @param {string} place is the same for all of one user's visits to one case, or to one other screen
   * @param {Memory} memory
   * @param {AbortSignal} signal
   */
  constructor(visit, place, memory, signal) {
    const { screen, id, query } = parseAddress();
    this.screen = screen;
    this.id = id;
    /** These are the address's parameters. Change them with `set`. */
    this.query = new URLSearchParams();
    this.visit = visit;
    this.place = place;
    this.memory = memory;
    this.signal = signal;
    this.set(Object.fromEntries(query));
    signal.addEventListener("abort", () => this.#rememberView());
  }

  /**
   * Returns a parameter, whether it is in the address or in the memory, or "".
   * @param {string} name
   */
  get(name) {
    return this.query.get(name) ?? String(this.memory.privateValues?.[name] ?? "");
  }

  /**
   * Changes parameters, and removes those whose value is empty. Those that may name a patient stay out of the address.
   * @param {import("./api.js").Query} values
   */
  set(values) {
    const { open, hidden } = splitPrivate(values);
    this.memory.privateValues = { ...this.memory.privateValues, ...hidden };
    this.query = new URLSearchParams(queryString({ ...Object.fromEntries(this.query), ...open }));
    if (!this.signal.aborted && !this.#isGoingBack) {
      history.replaceState(history.state, "", this.#address());
    }
  }

  /** Takes the ID out of the address, when the screen has moved on from what it named. */
  dropID() {
    this.id = "";
    this.set({});
  }

  /**
   * Brings back the scroll, the focus and the dialog, as the screen's parts load.
   * @param {HTMLElement} screen is on the page already
   */
  async restore(screen) {
    await restoreView(screen, this.memory.view, this.signal);
    if (!this.signal.aborted) {
      this.#hasView = true;
      this.#showAddressedDialog();
    }
  }

  /** Writes the view into the history's entry, for a reload to find. */
  saveView() {
    this.#rememberView();
    if (!this.#isGoingBack) {
      history.replaceState({ ...history.state, view: this.memory.view }, "");
    }
  }

  /**
   * Lets the address name a dialog. Back then closes it, and Forward or a reload opens it again.
   * @param {string} name
   * @param {(item: string) => HTMLDialogElement | undefined} open opens it on an item, if the screen still has that
   */
  defineDialog(name, open) {
    this.#dialogOpeners.set(name, open);
  }

  /**
   * Opens a dialog that has been defined. If it moves to another item, it sets the parameter "item".
   * @param {string} name
   * @param {string} item
   */
  openDialog(name, item) {
    this.#rememberView();
    this.#addDialogEntry();
    this.set({ dialog: name, item });
    this.#showAddressedDialog();
  }

  /** Follows Back or Forward between the screen's own entry and that of its dialog. */
  followHistory() {
    if (this.#isGoingBack) {
      this.#isGoingBack = false;
      if (this.#dialog?.open) {
        // The user has opened the next dialog already.
        this.#addDialogEntry();
      }
      this.set({});
      return;
    }
    const { query } = parseAddress();
    this.set({ dialog: query.get("dialog"), item: query.get("item") });
    this.#showAddressedDialog();
  }

  #address() {
    return addressOf(this.screen, this.id, Object.fromEntries(this.query));
  }

  #rememberView() {
    // An open dialog has the focus, and the screen behind it is as it was when the dialog opened.
    if (this.#hasView && !this.#dialog?.open) {
      this.memory.view = captureView();
    }
  }

  #addDialogEntry() {
    // A frame shares its history with the viewer round it, so going back from such an entry could move the viewer.
    if (!framed && !history.state?.isDialog) {
      history.pushState({ ...history.state, isDialog: true }, "");
    }
  }

  #showAddressedDialog() {
    this.#dialog?.close();
    const open = this.#dialogOpeners.get(this.get("dialog"));
    const dialog = open?.(this.get("item"));
    this.#dialog = dialog;
    if (!dialog) {
      this.set({ dialog: "", item: "" });
      return;
    }
    dialog.addEventListener("close", () => {
      if (dialog === this.#dialog && !this.signal.aborted) {
        this.#followClosedDialog();
      }
    });
  }

  /** Goes back from the entry of a dialog that the user has closed, so that the next Back leaves the screen. */
  #followClosedDialog() {
    this.#dialog = undefined;
    if (history.state?.isDialog && !this.#isGoingBack) {
      this.#isGoingBack = true;
      history.back();
    }
    this.set({ dialog: "", item: "" });
  }
}
