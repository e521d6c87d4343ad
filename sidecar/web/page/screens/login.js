// Logging in, by token or at the site's OIDC provider.
//
// A provider refuses to be shown in a frame. So a framed page opens a window at #/handover, where the user logs in.
// That window then hands the frame a login link, which works once.

import { apiPrefix, call, hasStatus, queryString } from "../api.js";
import { h, setContent } from "../dom.js";
import { actionButton, field, formValues } from "../parts/controls.js";
import { emptyState, errorNotice, warningNotice, withCodeSpans } from "../parts/notice.js";
import { framed, logIn, site } from "../site.js";

const administratorsHint = "On the server, `akin login` prints a link that needs no token.";

/**
 * @param {() => void} onLoggedIn
 * @param {AbortSignal} signal
 * @param {string} [reason] why the user has to log in
 */
export function loginScreen(onLoggedIn, signal, reason) {
  const hasOIDC = site.session.logins.includes("oidc");
  const messageArea = h("div", {}, reason && warningNotice(reason));

  /** @param {Parameters<typeof logIn>[0]} credential */
  async function tryLogIn(credential) {
    try {
      await logIn(credential);
    } catch (error) {
      const problem = hasStatus(error, 401) ? "Akin does not know this token, or it has expired" : error;
      setContent(messageArea, errorNotice(problem));
      return;
    }
    onLoggedIn();
  }

  let otherLogin;
  if (framed) {
    const openWindow = windowLogin((link) => tryLogIn({ link }), signal);
    otherLogin = actionButton("Log in through a window", openWindow, { class: hasOIDC && "primary" });
  } else if (hasOIDC) {
    otherLogin = oidcLink();
  }
  const tokenInput = h("input", {
    name: "token",
    type: "password",
    required: true,
    autofocus: !otherLogin,
    autocomplete: "current-password",
  });
  const form = h(
    "form",
    { class: "login stack" },
    h("h1", {}, "Log in"),
    messageArea,
    otherLogin,
    field("Token", tokenInput),
    h("button", { class: !hasOIDC && "primary" }, "Log in with the token"),
    h("p", { class: "hint" }, "Your administrator has tokens to give."),
    h("details", { class: "hint" }, h("summary", {}, "For administrators"), withCodeSpans(administratorsHint)),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    tryLogIn({ token: formValues(form).token });
  });
  return form;
}

/** Returns a link to the provider's login, which comes back to the present address. */
function oidcLink() {
  const query = queryString({ next: `/${location.hash}` });
  const href = `${apiPrefix}/login/oidc${query}`;
  return h("a", { class: "button primary", href }, "Log in with your hospital account");
}

/**
 * Returns a function that opens the handover window, and listens for the login link from that window alone.
 * @param {(link: string) => void} onLink
 * @param {AbortSignal} signal
 */
function windowLogin(onLink, signal) {
  /** @type {Window | null} */
  let popup = null;

  /** @param {MessageEvent} event */
  function onMessage({ origin, source, data }) {
    if (!popup || source !== popup || origin !== location.origin) {
      return;
    }
    if (data?.type === "akin:link") {
      popup.close();
      onLink(String(data.code));
    }
  }

  addEventListener("message", onMessage, { signal });
  return () => {
    popup = window.open("/#/handover", "akin-login", "width=480,height=640");
  };
}

/**
 * Returns the screen of the handover window, once the user has logged in there.
 * It sends a login link to the page that opened it, which gets the link only if it is of Akin's own origin.
 */
export async function handoverScreen() {
  if (window.opener) {
    const { code } = await call("POST /login/links");
    window.opener.postMessage({ type: "akin:link", code }, location.origin);
  }
  const advice = "Close this window. If the panel still asks, choose “Log in through a window” once more.";
  return emptyState("You are logged in", h("p", {}, advice));
}
