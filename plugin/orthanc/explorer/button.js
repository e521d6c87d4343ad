/* exported addAkinButton */

/**
 * Adds "Similar cases" to Orthanc Explorer's instance page, and to the page of
 * a series that has one instance. The plugin appends the call.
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
   * What Explorer defines: jQuery with jQuery Mobile, and a GET with the user's credentials.
   * @type {{$: any, GetResource: (path: string, then: (resource: Resource) => void) => void}}
   */
  const explorer = /** @type {any} */ (window);
  const $ = explorer.$;

  /** @returns {string | undefined} Orthanc's ID of what the page shows */
  const shown = () => $.mobile.pageData?.uuid;

  /**
   * @param {"instance" | "series"} page
   * @param {string} uid the SOP Instance UID
   */
  function showButton(page, uid) {
    const href = `${settings.pageUrl}/#/case/${encodeURIComponent(uid)}?archive=${encodeURIComponent(settings.archive)}`;
    $(".akin-similar").remove();
    $("<a>", { class: "akin-similar", text: "Similar cases", href, target: "_blank", rel: "noopener noreferrer" })
      .insertAfter(`#${page}-info`)
      .buttonMarkup({ icon: "search", iconpos: "right", theme: "e" });
  }

  /**
   * @param {"instance" | "series"} page
   * @param {(id: string, found: (instance: Resource) => void) => void} findInstance
   */
  function extend(page, findInstance) {
    $(document).on("pagebeforeshow", `#${page}`, () => {
      // Explorer reuses its pages: neither an old button nor a late answer may lead to another patient.
      $(".akin-similar").remove();
      const id = shown();
      if (id) {
        findInstance(id, (instance) => {
          if (id === shown()) {
            showButton(page, instance.MainDicomTags.SOPInstanceUID);
          }
        });
      }
    });
  }

  extend("instance", (id, found) => explorer.GetResource(`/instances/${id}`, found));
  extend("series", (id, found) =>
    explorer.GetResource(`/series/${id}`, (series) => {
      if (series.Instances.length === 1) {
        explorer.GetResource(`/instances/${series.Instances[0]}`, found);
      }
    }),
  );
}
