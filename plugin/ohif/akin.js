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

  const akinOrigin = new URL(settings.url).origin;
  const panelWidth = "380px";
  const followIntervalMs = 300;

  /** @type {(() => void) | undefined} closes the panel; it is set only while the panel is open */
  let closePanel;

  /**
   * @param {any} services OHIF's services
   * @returns {string} the SOP Instance UID of the image in the active viewport, or ""
   */
  function imageInView({ viewportGridService, cornerstoneViewportService, displaySetService }) {
    const viewportId = viewportGridService.getActiveViewportId();
    const viewport = cornerstoneViewportService.getCornerstoneViewport(viewportId);
    const imageId = viewport?.getCurrentImageId?.() ?? "";
    // With WADO-RS and WADO-URI, the image's ID is an address that contains the UID.
    const uidInAddress = /(?:\/instances\/|objectUID=)([\d.]+)/.exec(imageId);
    if (uidInAddress) {
      return uidInAddress[1];
    }
    // The IDs of other data sources do not. The image is then known only if the display set has just one.
    const [displaySetUID] = viewportGridService.getDisplaySetsUIDsForViewport(viewportId) ?? [];
    const images = displaySetUID && displaySetService.getDisplaySetByUID(displaySetUID)?.images;
    return images?.length === 1 ? images[0].SOPInstanceUID : "";
  }

  /**
   * Returns the address of an image in Akin's page.
   * @param {string} uid
   */
  function caseURL(uid) {
    const query = settings.archive ? `?archive=${encodeURIComponent(settings.archive)}` : "";
    return `${akinOrigin}/#/case/${encodeURIComponent(uid)}${query}`;
  }

  /**
   * Opens a study in another tab, so that the one being read keeps its measurements.
   * @param {{study: unknown, series: unknown, instance: unknown}} uids
   */
  function openStudy({ study, series, instance }) {
    const query = {
      StudyInstanceUIDs: String(study),
      initialSeriesInstanceUID: String(series),
      initialSopInstanceUID: String(instance),
    };
    const allAreUIDs = Object.values(query).every((uid) => /^[\d.]{1,64}$/.test(uid));
    if (allAreUIDs) {
      window.open(`${location.pathname}?${new URLSearchParams(query)}`, "_blank", "noopener");
    }
  }

  /**
   * Returns the panel's frame. Once Akin's page has loaded in it, the page is told that a viewer frames it.
   * @param {string} uid of the image to start with
   */
  function createFrame(uid) {
    const frame = document.createElement("iframe");
    frame.id = "akin-panel";
    frame.title = "Similar cases";
    frame.src = caseURL(uid);
    Object.assign(frame.style, {
      position: "fixed",
      top: "0",
      right: "0",
      width: panelWidth,
      height: "100%",
      border: "0",
      background: "#0e1114",
    });
    frame.addEventListener("load", () => {
      frame.contentWindow?.postMessage({ type: "akin:viewer", archive: settings.archive }, akinOrigin);
    });
    return frame;
  }

  /**
   * @param {any} services OHIF's services
   * @returns {() => void} a function that closes the panel
   */
  function openPanel(services) {
    let shownUID = imageInView(services);
    const frame = createFrame(shownUID);

    /** @param {MessageEvent} event */
    const onMessage = ({ origin, source, data }) => {
      if (origin !== akinOrigin || source !== frame.contentWindow) {
        return;
      }
      if (data?.type === "akin:open") {
        openStudy(data);
      } else if (data?.type === "akin:close") {
        closePanel?.();
      }
    };
    window.addEventListener("message", onMessage);

    // The panel must never stay on another patient. It polls for the image in view, because OHIF has no single
    // event that covers scrolling, a change of layout and a change of route.
    const followTimer = setInterval(() => {
      const uid = imageInView(services);
      if (uid !== shownUID) {
        shownUID = uid;
        frame.contentWindow?.location.replace(caseURL(uid));
      }
    }, followIntervalMs);

    const viewer = document.getElementById("root") ?? document.body;
    viewer.style.marginRight = panelWidth;
    document.body.append(frame);
    return () => {
      clearInterval(followTimer);
      window.removeEventListener("message", onMessage);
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
  const toolbarCustomization = {
    "cornerstone.toolbarButtons": { $push: [button] },
    "cornerstone.toolbarSections": { primary: { $push: [button.id] } },
  };

  config.extensions = [...(config.extensions ?? []), extension];

  // A site gives its customizations as a list, as one object, or as an object with an entry for each phase.
  const customizations = config.customizationService ?? [];
  const isByPhase = ["bootstrap", "global", "mode", "requires"].some((phase) => phase in customizations);
  if (isByPhase) {
    customizations.global = [customizations.global ?? [], toolbarCustomization].flat();
  } else {
    config.customizationService = [customizations, toolbarCustomization].flat();
  }
}
