// The page's entry point. It draws the top bar, and the screen that the address names or else the login.

import { call, hasStatus } from "./api.js";
import { byId, h, setContent } from "./dom.js";
import { finishLogout, noteLogout, unfinishedLogoutScreen } from "./logout.js";
import { drawPanelNotice } from "./panel.js";
import { forgetCollection } from "./parts/collections.js";
import { actionButton, formDialog } from "./parts/controls.js";
import { forgetLookup } from "./parts/lookup.js";
import { emptyState, errorNotice, errorText, showUnseenError } from "./parts/notice.js";
import { forgetSentences } from "./parts/report-text.js";
import { clearEntry, currentRoute, enterRoute, forgetVisits, parseAddress, startRouter } from "./router.js";
import { adminScreen } from "./screens/admin.js";
import { caseScreen } from "./screens/case.js";
import { collectionsScreen } from "./screens/collections.js";
import { handoverScreen, loginScreen } from "./screens/login.js";
import { qualityScreen } from "./screens/quality.js";
import { acceptDrops, forgetFiles, searchScreen } from "./screens/search.js";
import { labelsScreen, teachScreen } from "./screens/teach.js";
import { worklistScreen } from "./screens/worklist.js";
import { watchSession } from "./session.js";
import { framed, hasRole, loadSite, logIn, site } from "./site.js";
import { hostViewer, tellHostViewer } from "./viewer.js";

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {(route: Akin.Route) => Node | Promise<Node>} draw
 * @property {Akin.Role} [tabRole] the least role that sees the screen's tab; without one, the screen has no tab
 * @property {string} [parentTab] is marked as the current tab, for a screen that has none of its own
 * @property {string[]} [subjectParameters] say what the screen shows. The address's others are one user's state.
 */

/** @type {Map<string, Screen>} */
const screens = new Map([
  ["worklist", { title: "Worklist", draw: worklistScreen, tabRole: "reader" }],
  [
    "search",
    { title: "Search", draw: searchScreen, tabRole: "reader", subjectParameters: ["upload", "kind", "frame"] },
  ],
  ["collections", { title: "Collections", draw: collectionsScreen, tabRole: "reader" }],
  ["teach", { title: "Teach", draw: teachScreen, tabRole: "annotator" }],
  ["quality", { title: "Quality", draw: qualityScreen, tabRole: "reader" }],
  ["labels", { title: "Labels", draw: labelsScreen, parentTab: "teach" }],
  ["admin", { title: "Administration", draw: adminScreen, tabRole: "admin" }],
  ["case", { title: "Case", draw: caseScreen, subjectParameters: ["archive"] }],
  ["handover", { title: "Log in", draw: handoverScreen }],
]);

/** Aborting this ends the requests, polling and listeners of the screen that is shown. */
let screenLifetime = new AbortController();

/** Returns the parameters of the address that say what its screen shows. */
function subjectParameters() {
  return screens.get(parseAddress().screen)?.subjectParameters ?? [];
}

/** Returns a link to each screen that the user may open. Inside a viewer's panel there are none. */
function tabLinks() {
  if (framed) {
    return [];
  }
  const { screen } = parseAddress();
  const current = screens.get(screen)?.parentTab ?? screen;
  return [...screens]
    .filter(([, { tabRole }]) => tabRole && hasRole(tabRole))
    .map(([name, { title }]) => h("a", { href: `#/${name}`, "aria-current": name === current && "page" }, title));
}

function drawBar() {
  const { caller } = site.session;
  const closePanel = () => tellHostViewer({ type: "akin:close" });
  setContent(
    byId("bar"),
    h("span", { class: "brand" }, h("img", { src: "/page/icon.svg", alt: "" }), "Akin"),
    h("nav", { "aria-label": "Screens" }, tabLinks()),
    caller && h("span", { class: "caller" }, caller.name),
    caller && actionButton("Log out", logOut, { class: "quiet" }),
    hostViewer() && actionButton("Close", closePanel, { class: "quiet" }),
  );
  drawPanelNotice();
}

/** Clears the screen before Akin is asked to end the session, since Akin may not answer. */
async function logOut() {
  noteLogout();
  clearEntry(subjectParameters());
  await returnToLogin();
}

/** Forgets all that the page remembers of the last user's work. */
function forgetUser() {
  forgetVisits();
  forgetFiles();
  forgetLookup();
  forgetCollection();
  forgetSentences();
}

/**
 * Clears all that the last user saw, and shows the login.
 * @param {string} [loginReason]
 */
function returnToLogin(loginReason) {
  site.session = { ...site.session, caller: undefined, drafts: undefined };
  forgetUser();
  drawBar();
  return showScreen(loginReason);
}

/** @param {string} link the code from a login link */
async function logInWithLink(link) {
  forgetUser();
  try {
    await logIn({ link });
  } catch (error) {
    if (hasStatus(error, 401)) {
      throw new Error("that login link has been used or has expired; ask for another", { cause: error });
    }
    throw error;
  }
}

/**
 * Logs in if the address is a login link, #login=CODE. A user who is logged in already is asked first.
 * @returns {Promise<string | undefined>} why the link did not work, if it did not
 */
async function followLoginLink() {
  const link = /^#login=(.*)/.exec(location.hash)?.[1];
  if (link === undefined) {
    return undefined;
  }
  history.replaceState(null, "", "#/worklist");

  const { caller } = await call("GET /session");
  if (caller) {
    confirmLoginLink(link, caller.name);
    return undefined;
  }
  site.session.caller = undefined;
  try {
    await logInWithLink(link);
    return undefined;
  } catch (error) {
    return errorText(error);
  }
}

/**
 * Asks before a link replaces a login. Anyone can send a link, and this user would then work in the sender's name.
 * @param {string} link
 * @param {string} userName
 */
function confirmLoginLink(link, userName) {
  formDialog({
    title: "Log in with this link?",
    content: h("p", {}, `You are logged in as ${userName}. The link would log you in as whoever made it.`),
    submitText: "Use the link",
    async onSubmit() {
      await logInWithLink(link);
      await showScreen();
    },
  });
}

/**
 * Returns the content of the screen that the address names, or of the login. It also sets the bar and the title.
 * @param {AbortSignal} signal
 * @param {string} [loginReason]
 */
async function loadScreen(signal, loginReason) {
  if (!(await finishLogout())) {
    drawBar();
    document.title = "Akin";
    return unfinishedLogoutScreen(showScreen, signal);
  }
  loginReason ??= await followLoginLink();
  if (!site.session.caller) {
    await loadSite();
  }
  drawBar();
  const { caller } = site.session;
  if (!caller) {
    document.title = "Log in · Akin";
    return loginScreen(showScreen, signal, loginReason);
  }
  const route = enterRoute(caller.name, subjectParameters(), signal);
  const screen = screens.get(route.screen);
  if (!screen) {
    document.title = "Akin";
    return emptyState("There is no such page", h("a", { href: "#/worklist" }, "Go to the worklist"));
  }
  // The title never has a patient's name, because the browser keeps titles in its history.
  document.title = `${screen.title} · Akin`;
  return screen.draw(route);
}

/**
 * Replaces the screen that is shown by the one that the address names.
 * @param {string} [loginReason] why the user has to log in, for the login to say
 */
async function showScreen(loginReason) {
  screenLifetime.abort();
  screenLifetime = new AbortController();
  const { signal } = screenLifetime;

  // The old screen goes at once, so that one patient's images never stay under another patient's address.
  const main = byId("screen");
  document.querySelectorAll("dialog").forEach((dialog) => dialog.remove());
  setContent(byId("toast"));
  setContent(main, h("p", { class: "loading" }, "Loading…"));

  let content;
  try {
    content = await loadScreen(signal, loginReason);
  } catch (error) {
    drawBar();
    content = errorNotice(error, () => showScreen());
  }
  if (signal.aborted) {
    return;
  }
  setContent(main, content);
  // Inside a viewer's panel, the keyboard focus stays with the viewer.
  if (!framed) {
    const firstControl = /** @type {HTMLElement | null} */ (main.querySelector("[autofocus]"));
    (firstControl ?? main).focus({ preventScroll: true });
  }
  scrollTo(0, 0);
  showUnseenError();
  await currentRoute()?.restore(main);
}

document.body.classList.toggle("framed", framed);
startRouter(() => showScreen());
addEventListener("akin:hosted", drawBar);
addEventListener("akin:expired", () => {
  if (site.session.caller) {
    returnToLogin("Your session has ended.");
  }
});
watchSession();
acceptDrops();
showScreen();
