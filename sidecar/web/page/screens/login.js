// Logging in, by token or at the site's OIDC provider.

import { call, prefix, queryString } from "../api.js";
import { fill, h } from "../dom.js";
import { action, field, values } from "../parts/controls.js";
import { empty, failure, prose, warning } from "../parts/notice.js";
import { framed, logIn, site } from "../site.js";

/**
 * @param {() => void} done
 * @param {AbortSignal} signal
 * @param {string} [why]
 */
export function loginScreen(done, signal, why) {
  const outcome = h("div", {}, why && warning(why));
  /** @param {Parameters<typeof logIn>[0]} credential */
  const attempt = (credential) =>
    logIn(credential).then(() => done(), (error) => fill(outcome, failure(error.status === 401 ? "Akin does not know this token, or it has expired" : error)));

  // A provider will not be framed. So a window of Akin's own logs in, and hands this frame a link that works once.
  /** @type {Window | null} */
  let helper = null;
  addEventListener("message", ({ origin, source, data }) => {
    if (helper && source === helper && origin === location.origin && data?.type === "akin:link") {
      helper.close();
      attempt({ link: String(data.code) });
    }
  }, { signal });

  const oidc = site.session.logins.includes("oidc");
  const elsewhere = framed
    ? action("Log in through a window", () => (helper = open("/#/handover", "akin-login", "width=480,height=640")), { class: oidc && "primary" })
    : oidc && h("a", { class: "button primary", href: `${prefix}/login/oidc${queryString({ next: `/${location.hash}` })}` }, "Log in with your hospital account");
  const form = h("form", { class: "login stack" },
    h("h1", {}, "Log in"), outcome, elsewhere,
    field("Token", h("input", { name: "token", type: "password", required: true, autofocus: !oidc && !framed, autocomplete: "current-password" })),
    h("button", { class: !oidc && "primary" }, "Log in with the token"),
    h("p", { class: "hint" }, prose("Your administrator has tokens to give. On the server, `akin login` prints a link that needs none.")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt({ token: values(form).token });
  });
  return form;
}

/** The window that a framed page opened, once it is logged in. Only a page of Akin's own origin can get the link. */
export async function handoverScreen() {
  if (window.opener) {
    const { code } = await call("POST /login/links");
    window.opener.postMessage({ type: "akin:link", code }, location.origin);
  }
  return empty("You are logged in", h("p", {}, "Close this window. If the panel still asks, choose “Log in through a window” once more."));
}
