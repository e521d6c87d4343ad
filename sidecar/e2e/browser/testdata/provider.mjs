// Runs npm's oidc-provider over HTTPS, with its default settings and its own login form, which takes any password.
// Every user is in the group "radiology". The one argument is the settings, as JSON.

import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider from "oidc-provider";

const { issuer, certificate, key, clientID, clientSecret, redirectURL } = JSON.parse(process.argv[2]);

const provider = new Provider(issuer, {
  clients: [{ client_id: clientID, client_secret: clientSecret, redirect_uris: [redirectURL] }],
  claims: { profile: ["preferred_username"], groups: ["groups"] },
  findAccount: (_context, login) => ({
    accountId: login,
    claims: () => ({ sub: login, preferred_username: `dr.${login}`, groups: ["radiology"] }),
  }),
});

// The login form would fetch a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") {
    context.body = context.body.replace(/@import url\(.*?\);/, "");
  }
});

const { hostname, port } = new URL(issuer);
const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
createServer(tls, provider.callback()).listen(Number(port), hostname);
