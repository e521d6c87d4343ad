// The patient's own images beside a radiograph: the priors of its body part, and the rest of its study.

import { callOnImage } from "../api.js";
import { h } from "../dom.js";
import { joinWithDots } from "../words.js";
import { caseCards } from "./cases.js";
import { actionButton } from "./controls.js";
import { mutedParagraph, section } from "./layout.js";
import { loadingArea } from "./loading.js";

// Only the best few priors are shown at first, so that the similar cases stay in view.
const fewPriors = 4;
// This is the most that the API lists.
const allPriors = 500;

// The patient may well have priors, as when an image lacks a tag, so this must not say that there are none.
const noPriorsText = "None found. Akin finds a prior only if both images have the patient’s ID and a tagged body part.";

/**
 * Returns the area with both sections. Load it again when the tag changes, since the tag decides what a prior is.
 * @param {Akin.Summary} image
 * @param {import("./cases.js").Reference} reference
 * @param {Akin.Route} route
 */
export function priorsArea(image, reference, route) {
  function showAll() {
    route.set({ priors: "all" });
    return area.load();
  }

  const area = loadingArea(route.signal, async (signal) => {
    const limit = route.get("priors") === "all" ? allPriors : fewPriors;
    /** @type {Akin.Priors} */
    const { priors, total, study } = await callOnImage(image, "GET /priors", { query: { limit }, signal });
    const hasMore = total > limit && limit < allPriors;
    const moreButton = hasMore && actionButton(`Show all ${total}`, showAll, { class: "quiet" });
    const cards = priors.map((prior) => ({ ...prior, caveat: describeDifferences(prior) }));
    const content = total > 0 ? caseCards(cards, { route, list: "priors", reference }) : mutedParagraph(noPriorsText);
    return h(
      "div",
      { class: "priors" },
      section("Priors", moreButton, content),
      study.length > 0 && section("Same study", undefined, caseCards(study, { route, list: "study", reference })),
    );
  });
  return area;
}

/**
 * Says what a reader must know before comparing with a prior.
 * @param {Akin.Prior} prior
 */
function describeDifferences({ side, view, earlier }) {
  return joinWithDots(
    side === "other" && "Other side",
    side === "unknown" && "Side unknown",
    view === "other" && "Other view",
    !earlier && "May be later",
  );
}
