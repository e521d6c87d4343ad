// The shell: the bar, the routes, and the login that stands before them.

import { call } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { action, ask } from "./parts/controls.js";
import { cause, empty, failure } from "./parts/notice.js";
import { adminScreen } from "./screens/admin.js";
import { caseScreen } from "./screens/case.js";
import { handoverScreen, loginScreen } from "./screens/login.js";
import { acceptDrops, forgetFile, searchScreen } from "./screens/search.js";
import { worklistScreen } from "./screens/worklist.js";
import { framed, loadSite, logIn, may, site } from "./site.js";
import { host, tellHost } from "./viewer.js";

/** @typedef {(route: Akin.Route) => Node | Promise<Node>} Screen */

/** @type {Map<string, {title: string, draw: Screen, tab?: Akin.Role}>} */
const screens = new Map([
  ["worklist", { title: "Worklist", draw: worklistScreen, tab: "reader" }],
  ["search", { title: "Search", draw: searchScreen, tab: "reader" }],
  ["admin", { title: "Administration", draw: adminScreen, tab: "admin" }],
  ["case", { title: "Case", draw: caseScreen }],
  ["handover", { title: "Log in", draw: handoverScreen }],
]);

let visit = new AbortController();

/** @returns {Akin.Route} */
function readRoute() {
  const [path, query] = location.hash.slice(1).split("?");
  const [, screen, id = ""] = path.split("/");
  return { screen: screen || "worklist", id, query: new URLSearchParams(query), signal: visit.signal };
}

function drawBar() {
  const { caller } = site.session;
  const tabs = [...screens].filter(([, { tab }]) => tab && may(tab) && !framed);
  fill(byId("bar"),
    h("span", { class: "brand" }, h("img", { src: "/page/icon.svg", alt: "" }), "Akin"),
    h("nav", { "aria-label": "Screens" },
      tabs.map(([name, { title }]) => h("a", { href: `#/${name}`, "aria-current": name === readRoute().screen && "page" }, title))),
    caller && h("span", { class: "caller" }, caller.name),
    caller && action("Log out", async () => leave(await call("DELETE /session")), { class: "quiet" }),
    host() && action("Close", () => tellHost({ type: "akin:close" }), { class: "quiet" }));
}

/**
 * Clears all that the last user saw.
 * @param {Akin.Session} session
 * @param {string} [why]
 */
function leave(session, why) {
  site.session = { ...session, caller: undefined };
  forgetFile();
  fill(byId("toast"));
  return show(why);
}

/** @returns {Promise<string | undefined>} why a login link in the address did not work */
async function useLoginLink() {
  const link = /^#login=(.*)/.exec(location.hash)?.[1];
  if (link === undefined) {
    return undefined;
  }
  history.replaceState(null, "", "#/worklist");
  const use = async () => {
    forgetFile();
    await logIn({ link }).catch((error) => {
      throw error.status === 401 ? new Error("that login link has been used or has expired; `akin login` prints another") : error;
    });
  };
  const { caller } = await call("GET /session");
  if (!caller) {
    site.session.caller = undefined;
    return use().then(() => undefined, cause);
  }
  // Anyone can send a link, and would then have this user work in their name.
  ask("Log in with this link?", "Use the link", () => use().then(() => show()),
    h("p", {}, `You are logged in as ${caller.name}. The link would log you in as whoever made it.`));
  return undefined;
}

/** @param {string} [why] the user has to log in */
async function show(why) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const main = byId("screen");
  document.querySelectorAll("dialog").forEach((dialog) => dialog.remove());
  fill(main, h("p", { class: "loading" }, "Loading…")); // one patient's images must not linger under another's address
  let content;
  try {
    why ??= await useLoginLink();
    if (!site.session.caller) {
      await loadSite();
    }
    const route = { ...readRoute(), signal };
    const screen = site.session.caller ? screens.get(route.screen) : { title: "Log in", draw: () => loginScreen(show, signal, why) };
    drawBar();
    document.title = screen ? `${screen.title} · Akin` : "Akin"; // never a patient's name: titles stay in the history
    content = screen ? await screen.draw(route) : empty("There is no such page", h("a", { href: "#/worklist" }, "Go to the worklist"));
  } catch (error) {
    drawBar();
    content = failure(error, () => show());
  }
  if (!signal.aborted) {
    fill(main, content);
    if (!framed) { // a panel leaves the keyboard with the viewer
      (/** @type {HTMLElement | null} */ (main.querySelector("[autofocus]")) ?? main).focus({ preventScroll: true });
    }
    scrollTo(0, 0);
  }
}

document.body.classList.toggle("framed", framed);
addEventListener("hashchange", () => show());
addEventListener("akin:hosted", drawBar);
addEventListener("akin:expired", () => site.session.caller && leave(site.session, "Your session has ended."));
acceptDrops(() => show());
show();
