/* exported addAkinButton */

/**
 * Adds "Similar cases" to Orthanc Explorer's instance page, and to the page of
 * a series that has one instance. The plugin appends a call of this function to the script.
 *
 * @param {{pageUrl: string, archive: string}} settings
 */
function addAkinButton(settings) {
  "use strict";

  /**
   * Explorer defines these globals: jQuery with jQuery Mobile, a function that GETs with the user's credentials, and
   * the name of the page and Orthanc's ID of the resource that it last drew.
   * @type {{
   *   $: any,
   *   GetResource: (path: string, then: (resource: any) => void) => void,
   *   currentPage?: string,
   *   currentUuid?: string,
   * }}
   */
  const explorer = /** @type {any} */ (window);
  const $ = explorer.$;

  /** @typedef {"instance" | "series"} Page */

  /** @type {Page[]} */
  const pages = ["instance", "series"];

  /** The SOP classes below these UIDs can hold a radiograph or a cervigram (PS3.4 table B.5-1). */
  const imageClassFamilies = [
    "1.2.840.10008.5.1.4.1.1.1", // computed and digital radiography, and mammography
    "1.2.840.10008.5.1.4.1.1.7", // secondary capture
    "1.2.840.10008.5.1.4.1.1.77.1", // visible light
  ];

  /** @param {string} sopClass */
  function canBeInAkin(sopClass) {
    return imageClassFamilies.some((family) => `${sopClass}.`.startsWith(`${family}.`));
  }

  /**
   * Tells whether Explorer has drawn a resource on a page, and the address still names it.
   * @param {Page} page
   * @param {string} id Orthanc's ID of the resource
   */
  function isShown(page, id) {
    return explorer.currentPage === page && explorer.currentUuid === id && location.hash.includes(id);
  }

  /**
   * @param {Page} page
   * @param {string} uid the SOP Instance UID
   */
  function showButton(page, uid) {
    const query = `?archive=${encodeURIComponent(settings.archive)}`;
    const href = `${settings.pageUrl}/#/case/${encodeURIComponent(uid)}${query}`;
    $(".akin-similar").remove();
    $("<a>", { class: "akin-similar", text: "Similar cases", href, target: "_blank", rel: "noopener noreferrer" })
      .insertAfter(`#${page}-info`)
      .buttonMarkup({ icon: "search", iconpos: "right", theme: "e" });
  }

  /**
   * Gets the attributes of an instance, or of a series' instance if it has exactly one.
   * @param {Page} page
   * @param {string} id Orthanc's ID of the instance or the series
   * @param {(tags: Record<string, string>) => void} found
   */
  function getInstanceTags(page, id, found) {
    if (page === "instance") {
      explorer.GetResource(`/instances/${id}/simplified-tags`, found);
      return;
    }
    explorer.GetResource(`/series/${id}`, (series) => {
      if (series.Instances.length === 1) {
        getInstanceTags("instance", series.Instances[0], found);
      }
    });
  }

  /** Replaces the button by one for the image that Explorer shows, if there is one. */
  function updateButton() {
    // Explorer reuses its pages, so the old button would lead to another patient.
    $(".akin-similar").remove();
    const id = explorer.currentUuid;
    const page = id && pages.find((name) => isShown(name, id));
    if (!page) {
      return;
    }
    getInstanceTags(page, id, (tags) => {
      // The user may have gone on to another patient before the answer came.
      if (isShown(page, id) && canBeInAkin(tags.SOPClassUID)) {
        showButton(page, tags.SOPInstanceUID);
      }
    });
  }

  // Explorer draws another resource on the same page without any event, so the button follows what is drawn.
  $(() => {
    const observer = new MutationObserver(updateButton);
    for (const page of pages) {
      observer.observe($(`#${page}-info`)[0], { childList: true });
    }
    addEventListener("hashchange", updateButton);
    updateButton();
  });
}
