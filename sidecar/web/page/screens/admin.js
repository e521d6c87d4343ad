// The administration screen: the archives and their queues, the destinations, the failures, and the models.

import { call } from "../api.js";
import { h, setContent } from "../dom.js";
import { archiveCard } from "../parts/archives.js";
import { destinationCard } from "../parts/destinations.js";
import { failuresPanel } from "../parts/failures.js";
import { section } from "../parts/layout.js";
import { modelsPanel } from "../parts/models.js";
import { emptyState, errorNotice, errorText } from "../parts/notice.js";
import { welcome } from "../parts/welcome.js";
import { poll } from "../polling.js";
import { hasRole, site } from "../site.js";
import { countOf, joinWithDots } from "../words.js";

const statusPollMs = 2000;

/**
 * Returns each archive's and each destination's number of failures, in one string that is easy to compare.
 * @param {Akin.Status} status
 */
function failureCounts({ archives, destinations = [] }) {
  return [...archives, ...destinations].map(({ failed }) => failed).join(",");
}

/** @param {Akin.Route} route */
export async function adminScreen({ signal }) {
  if (!hasRole("admin")) {
    return emptyState("This page is for administrators");
  }
  site.status = await call("GET /status", { signal });
  const summary = h("span", { class: "muted" });
  const errorArea = h("div");
  const archivesArea = h("div", { class: "stack" });
  const failures = failuresPanel(signal);
  const models = modelsPanel(() => site.status, refresh, signal);

  function drawStatus() {
    const { status } = site;
    const cards = status.archives.map((archive) => archiveCard(archive, refresh));
    const destinationCards = (status.destinations ?? []).map(destinationCard);
    setContent(summary, joinWithDots(countOf(status.images, "image"), `Akin ${status.version}`));
    setContent(
      archivesArea,
      status.images === 0 && welcome(status),
      cards.length > 0 && section("Archives", undefined, h("div", { class: "archives" }, cards)),
      destinationCards.length > 0 &&
        section("Destinations", undefined, h("div", { class: "archives" }, destinationCards)),
    );
  }

  /** Fetches the status, and updates only the parts of the screen that it shows to have changed. */
  async function refresh() {
    const before = site.status;
    site.status = await call("GET /status", { signal });
    setContent(errorArea);
    if (JSON.stringify(before) !== JSON.stringify(site.status)) {
      drawStatus();
    }
    // The failures are not polled, because each request for them adds an entry to the audit log.
    if (failureCounts(before) !== failureCounts(site.status)) {
      failures.load();
    }
    if (before.tagging !== site.status.tagging) {
      models.load();
    }
  }

  drawStatus();
  poll(statusPollMs, signal, async () => {
    try {
      await refresh();
    } catch (error) {
      setContent(errorArea, errorNotice(`${errorText(error)} What follows may be out of date.`));
    }
  });
  const heading = h("div", { class: "row head" }, h("h1", {}, "Administration"), summary);
  return h("div", { class: "page slim" }, heading, errorArea, archivesArea, failures.element, models.element);
}
