/* exported addAkin */

/**
 * Adds a "Similar cases" button to OHIF's toolbar. It opens Akin's page in a
 * panel beside the viewer, where the user logs in to Akin itself: this script
 * never holds a credential or a result.
 *
 * @param {Record<string, any>} config OHIF's configuration, which is changed
 * @param {{url: string, archive?: string}} settings Akin's address, and its name for the archive that OHIF shows
 */
function addAkin(config, settings) {
  "use strict";

  const akin = new URL(settings.url).origin;
  const width = "380px";
  const followEvery = 300; // ms

  /** @type {(() => void) | undefined} */
  let closePanel;

  /**
   * @param {any} services OHIF's
   * @returns {string} the SOP Instance UID of the image in the active viewport, or ""
   */
  function imageInView({ viewportGridService, cornerstoneViewportService, displaySetService }) {
    const active = viewportGridService.getActiveViewportId();
    const imageId = cornerstoneViewportService.getCornerstoneViewport(active)?.getCurrentImageId?.();
    const named = /(?:\/instances\/|objectUID=)([\d.]+)/.exec(imageId ?? "");
    if (named) {
      return named[1];
    }
    // Other data sources have other IDs. A set of one image is still beyond doubt.
    const [shown] = viewportGridService.getDisplaySetsUIDsForViewport(active) ?? [];
    const images = shown && displaySetService.getDisplaySetByUID(shown)?.images;
    return images?.length === 1 ? images[0].SOPInstanceUID : "";
  }

  /** @param {string} uid */
  function pageFor(uid) {
    const query = settings.archive ? `?archive=${encodeURIComponent(settings.archive)}` : "";
    return `${akin}/#/case/${encodeURIComponent(uid)}${query}`;
  }

  /**
   * Opens a study in another tab, so that the one being read keeps its measurements.
   * @param {{study: unknown, series: unknown, instance: unknown}} uids
   */
  function openStudy({ study, series, instance }) {
    const query = { StudyInstanceUIDs: String(study), initialSeriesInstanceUID: String(series), initialSopInstanceUID: String(instance) };
    if (Object.values(query).every((uid) => /^[\d.]{1,64}$/.test(uid))) {
      window.open(`${location.pathname}?${new URLSearchParams(query)}`, "_blank", "noopener");
    }
  }

  /**
   * @param {any} services OHIF's
   * @returns {() => void} what closes the panel
   */
  function openPanel(services) {
    let shown = imageInView(services);
    const frame = Object.assign(document.createElement("iframe"), { id: "akin-panel", title: "Similar cases", src: pageFor(shown) });
    Object.assign(frame.style, { position: "fixed", top: "0", right: "0", width, height: "100%", border: "0", background: "#0e1114" });
    frame.addEventListener("load", () => frame.contentWindow?.postMessage({ type: "akin:viewer", archive: settings.archive }, akin));

    /** @param {MessageEvent} event */
    const listen = ({ origin, source, data }) => {
      if (origin !== akin || source !== frame.contentWindow) {
        return;
      }
      if (data?.type === "akin:open") {
        openStudy(data);
      } else if (data?.type === "akin:close") {
        closePanel?.();
      }
    };
    window.addEventListener("message", listen);

    // The panel must never stay on another patient, and no one event of OHIF's covers scrolling, layouts and routes.
    const following = setInterval(() => {
      const uid = imageInView(services);
      if (uid !== shown) {
        shown = uid;
        frame.contentWindow?.location.replace(pageFor(uid));
      }
    }, followEvery);

    const viewer = document.getElementById("root") ?? document.body;
    viewer.style.marginRight = width;
    document.body.append(frame);
    return () => {
      clearInterval(following);
      window.removeEventListener("message", listen);
      frame.remove();
      viewer.style.marginRight = "";
      closePanel = undefined;
    };
  }

  const extension = {
    id: "akin",
    /** @param {{servicesManager: any}} ohif */
    getCommandsModule: ({ servicesManager }) => ({
      definitions: {
        toggleAkinPanel: () => {
          if (closePanel) {
            closePanel();
          } else {
            closePanel = openPanel(servicesManager.services);
          }
        },
      },
      defaultContext: "DEFAULT",
    }),
    onModeExit: () => closePanel?.(),
  };
  const button = {
    id: "AkinSimilarCases",
    uiType: "ohif.toolButton",
    props: { icon: "tab-studies", label: "Similar cases", commands: "toggleAkinPanel", evaluate: "evaluate.action" },
  };
  const toolbar = {
    "cornerstone.toolbarButtons": { $push: [button] },
    "cornerstone.toolbarSections": { primary: { $push: [button.id] } },
  };

  config.extensions = [...(config.extensions ?? []), extension];
  // A site gives its customizations as a list, as one object, or by phase.
  const own = config.customizationService ?? [];
  if (["bootstrap", "global", "mode", "requires"].some((phase) => phase in own)) {
    own.global = [own.global ?? [], toolbar].flat();
  } else {
    config.customizationService = [own, toolbar].flat();
  }
}
