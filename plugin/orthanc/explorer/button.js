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
   * A series or an instance, as Orthanc's REST API describes it.
   * @typedef {{Instances: string[], MainDicomTags: Record<string, string>}} Resource
   */

  /**
   * Explorer defines these globals: jQuery with jQuery Mobile, and a function that GETs with the user's credentials.
   * @type {{$: any, GetResource: (path: string, then: (resource: Resource) => void) => void}}
   */
  const explorer = /** @type {any} */ (window);
  const $ = explorer.$;

  /** @returns {string | undefined} Orthanc's ID of what the page shows */
  const shownID = () => $.mobile.pageData?.uuid;

  /**
   * @param {"instance" | "series"} page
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
   * Adds the button each time that Explorer shows a page, if findInstance finds an instance for it.
   * @param {"instance" | "series"} page
   * @param {(id: string, found: (instance: Resource) => void) => void} findInstance
   */
  function addButtonToPage(page, findInstance) {
    $(document).on("pagebeforeshow", `#${page}`, () => {
      // Explorer reuses its pages, so the old button would lead to another patient.
      $(".akin-similar").remove();
      const id = shownID();
      if (!id) {
        return;
      }
      findInstance(id, (instance) => {
        // The user may have gone on to another patient before the answer came.
        if (id === shownID()) {
          showButton(page, instance.MainDicomTags.SOPInstanceUID);
        }
      });
    });
  }

  /**
   * @param {string} id Orthanc's ID of the instance
   * @param {(instance: Resource) => void} found
   */
  function getInstance(id, found) {
    explorer.GetResource(`/instances/${id}`, found);
  }

  /**
   * @param {string} id Orthanc's ID of the series
   * @param {(instance: Resource) => void} found is called only if the series has exactly one instance
   */
  function getOnlyInstanceOfSeries(id, found) {
    explorer.GetResource(`/series/${id}`, (series) => {
      if (series.Instances.length === 1) {
        getInstance(series.Instances[0], found);
      }
    });
  }

  addButtonToPage("instance", getInstance);
  addButtonToPage("series", getOnlyInstanceOfSeries);
}
