// Goes through the page's main flows in Firefox, over WebDriver BiDi, with a real mouse and keyboard.
// The one argument is the settings, as JSON. The script fails at the first thing that it does not find.

import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";

const settings = JSON.parse(process.argv[2]);
const { pageURL, inView, other, photograph } = settings;
const timeout = 120_000;
const proxy = new URL(settings.proxyURL);

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: settings.firefox,
  acceptInsecureCerts: true,
  defaultViewport: { width: 1440, height: 900 },
  timeout,
  extraPrefsFirefox: {
    "network.proxy.type": 1,
    "network.proxy.http": proxy.hostname,
    "network.proxy.http_port": Number(proxy.port),
    "network.proxy.ssl": proxy.hostname,
    "network.proxy.ssl_port": Number(proxy.port),
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    // Puppeteer would accept all cookies. This is Firefox's own default, which keeps a frame's cookies apart.
    "network.cookie.cookieBehavior": 5,
  },
});
const page = await browser.newPage();
const faults = [];
page.on("pageerror", (error) => faults.push(error));

/** Asks until the answer is truthy, and returns it. A question may fail while a page loads. */
async function eventually(what, ask) {
  const deadline = Date.now() + timeout;
  while (Date.now() < deadline) {
    const answer = await ask().catch(() => undefined);
    if (answer) {
      return answer;
    }
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** This runs in the page. If a dialog is open, it looks only there. */
function findVisible(selector, text) {
  const root = document.querySelector("dialog[open]") ?? document;
  return [...root.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.textContent.includes(text));
}

/** Waits for a visible element that holds a text, in a page or a frame. */
function see(where, selector, text = "") {
  return eventually(`${selector} with "${text}"`, async () => {
    const found = await where.evaluateHandle(findVisible, selector, text);
    return found.asElement();
  });
}

async function click(where, selector, text) {
  await eventually("the page to settle", () =>
    where.evaluate(() => !document.querySelector('.loading, [aria-busy="true"]')),
  );
  const element = await see(where, selector, text);
  await element.click();
}

async function type(where, selector, text) {
  const element = await see(where, selector);
  await element.type(text);
}

/** Drags the mouse through points that are given as fractions of an element's width and height. */
async function drag(selector, ...points) {
  const element = await see(page, selector);
  const box = await element.boundingBox();
  const [first, ...rest] = points.map(([x, y]) => [box.x + x * box.width, box.y + y * box.height]);
  await page.mouse.move(...first);
  await page.mouse.down();
  for (const point of rest) {
    await page.mouse.move(...point);
  }
  await page.mouse.up();
}

async function logInAtProvider(where, login) {
  await click(where, "a", "Log in with your hospital account");
  await type(where, '[name="login"]', login);
  await type(where, '[name="password"]', "any");
  await click(where, "button", "Sign-in");
  await click(where, "button", "Continue");
}

async function goTo(route) {
  await page.evaluate((hash) => location.assign(hash), `#${route}`);
}

const cardOf = (image) => `[data-uid="${image.sop_instance_uid}"] .card`;

async function logInAndLookUp() {
  await page.goto(pageURL);
  await logInAtProvider(page, "ada");
  await see(page, ".caller", "dr.ada");
  await see(page, ".worklist td", other.patient.id);
  await type(page, ".lookup input", `${inView.patient.id}\n`);
  await eventually("one row", () => page.evaluate(() => document.querySelectorAll(".worklist tbody tr").length === 1));
  await click(page, ".worklist a");
  await see(page, "h1", inView.patient.id);
}

async function searchByBoxAndCompare() {
  await see(page, cardOf(other));
  await drag(".own > .stage", [0.4, 0.3], [0.5, 0.4], [0.6, 0.6]);
  await see(page, `${cardOf(other)} rect`);
  await click(page, cardOf(other));
  await see(page, "figcaption", "This image");
  await click(page, "a", "Go to case");
  await see(page, "h1", other.patient.id);
}

async function correctTag() {
  await click(page, "button", "Tag");
  await type(page, '[role="combobox"]', "chest\n");
  await see(page, ".axes", "Chest");
  await click(page, ".primary", "Save");
  await see(page, ".tagged", "corrected by dr.ada");
}

async function drawLesion() {
  await goTo(`/case/${photograph.sop_instance_uid}`);
  await drag(".canvas svg", [0.5, 0.5]);
  await drag(".canvas svg", [0.56, 0.42], [0.62, 0.4], [0.68, 0.5], [0.62, 0.6], [0.56, 0.58]);
  await see(page, ".regions li", "at 3 o'clock");
  await click(page, ".primary", "Save");
  await see(page, "button", "Delete");
}

async function searchByFile() {
  await goTo("/search");
  await see(page, ".dropzone");
  const input = await page.$('input[type="file"]');
  await input.uploadFile(settings.file);
  await see(page, cardOf(inView));
}

async function logOutOfTwoTabs() {
  const second = await browser.newPage();
  await second.goto(`${pageURL}/#/case/${inView.sop_instance_uid}`);
  await see(second, "h1", inView.patient.id);
  await click(second, "button", "Log out");
  await see(page, ".login", "session has ended");
  await second.close();
}

async function readInPanel() {
  await page.goto(settings.viewerURL);
  await click(page, "button", "Similar cases");
  const panel = await eventually("the panel", async () => page.frames().find((f) => f.url().startsWith(pageURL)));
  await eventually("the panel to be shown", () =>
    page.$eval("#akin-panel", (frame) => frame.checkVisibility({ visibilityProperty: true })),
  );
  await click(panel, "button", "Log in through a window");
  const loginWindow = await eventually("the login window", async () => {
    const pages = await browser.pages();
    return pages.find((candidate) => candidate.url().endsWith("#/handover"));
  });
  await logInAtProvider(loginWindow, "ben");

  await click(panel, cardOf(other));
  await click(panel, "a", "Go to case");
  await see(panel, ".notice", "not the image in the viewer");
  await click(panel, "button", "Back to the viewer’s image");
  await see(panel, "h1", inView.patient.id);
  await click(panel, "button", "Log out");
  await see(panel, ".login");
  await page.goto(pageURL);
  await see(page, ".login");
}

async function seePanelWithoutAkin() {
  const address = new URL(settings.viewerURL);
  address.searchParams.set("akin", settings.downURL);
  await page.goto(address.href);
  await click(page, "button", "Similar cases");
  await see(page, '[role="status"]', "Akin does not answer");
}

const flows = [
  logInAndLookUp,
  searchByBoxAndCompare,
  correctTag,
  drawLesion,
  searchByFile,
  logOutOfTwoTabs,
  readInPanel,
  seePanelWithoutAkin,
];
try {
  console.log(await browser.version());
  for (const flow of flows) {
    console.log(flow.name);
    try {
      await flow();
    } finally {
      if (settings.screenshots) {
        await page.screenshot({ path: `${settings.screenshots}/firefox-${flow.name}.png` });
      }
    }
  }
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
