/* exported addAkin */

/**
 * Adds a "Similar cases" button to OHIF's toolbar. It opens Akin's page in a
 * panel beside the viewer, where the user logs in to Akin itself: this script
 * never holds a credential or a result. It also keeps Akin's superseded
 * reports out of OHIF's study list.
 *
 * @param {Record<string, any>} config OHIF's configuration, which is changed
 * @param {{url: string, archive?: string}} settings Akin's address, and its name for the archive that OHIF shows
 */
function addAkin(config, settings) {
  "use strict";

  const akinOrigin = new URL(settings.url).origin;
  const panelBox = { position: "fixed", top: "0", right: "0", width: "380px", height: "100%", background: "#0e1114" };
  const followIntervalMs = 300;
  /** How long Akin's page may take to load, and then to answer, before the panel says that Akin does not answer. */
  const patienceMs = 3000;
  /** How long the panel waits before it tries again, after an error page and after no answer at all. */
  const retryAfterErrorMs = 8000;
  const retryAfterSilenceMs = 30000;
  /** An earlier version of Akin gave every report this description, which does not name the image. */
  const sharedSeriesDescription = "Akin (for cataloguing, not diagnosis)";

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

  /** Returns a frame for Akin's page. It is hidden, since it may get an error page of the browser or of a proxy. */
  function createFrame() {
    const frame = document.createElement("iframe");
    frame.id = "akin-panel";
    frame.title = "Similar cases";
    Object.assign(frame.style, panelBox, { border: "0", visibility: "hidden" });
    return frame;
  }

  /**
   * @param {string} text
   * @param {() => void} onClick
   */
  function createButton(text, onClick) {
    const button = document.createElement("button");
    button.textContent = text;
    button.addEventListener("click", onClick);
    Object.assign(button.style, {
      margin: "16px 4px",
      padding: "5px 12px",
      border: "1px solid #46505b",
      borderRadius: "6px",
      background: "#20262d",
      color: "inherit",
    });
    return button;
  }

  /** A Panel shows Akin's page. While that does not answer, it says so and keeps trying. */
  class Panel {
    #frame = createFrame();
    /** This stands in the frame's place until the page answers. */
    #placeholder = document.createElement("div");
    #status = document.createElement("p");
    #complaintTimer = 0;
    #retryTimer = 0;

    /** @param {string} uid of the image in the viewer */
    constructor(uid) {
      this.uid = uid;
      this.#status.role = "status";
      this.#status.textContent = "Connecting to Akin…";
      Object.assign(this.#placeholder.style, panelBox, {
        boxSizing: "border-box",
        padding: "96px 24px",
        font: "14px/1.45 system-ui, sans-serif",
        color: "#d3d9df",
        textAlign: "center",
      });
      const retryButton = createButton("Try again", () => this.#load());
      const closeButton = createButton("Close", () => closePanel?.());
      this.#placeholder.append(this.#status, retryButton, closeButton);
      document.body.append(this.#placeholder);
      addEventListener("message", this.#onMessage);
      this.#load();
    }

    /** @param {string} uid of the image that the viewer has moved to */
    follow(uid) {
      this.uid = uid;
      this.#frame.contentWindow?.location.replace(caseURL(uid));
      this.#announceViewer();
    }

    remove() {
      this.#stopTimers();
      removeEventListener("message", this.#onMessage);
      this.#frame.remove();
      this.#placeholder.remove();
    }

    /** Loads the page in a new frame. The old frame would not load an address that differs only in its fragment. */
    #load() {
      this.#frame.remove();
      this.#frame = createFrame();
      this.#frame.src = caseURL(this.uid);
      this.#frame.addEventListener("load", () => {
        this.#awaitAnswer(retryAfterErrorMs);
        this.#announceViewer();
      });
      document.body.append(this.#frame);
      this.#awaitAnswer(retryAfterSilenceMs);
    }

    /** Tells the page what the viewer shows. The page answers with "akin:ready". */
    #announceViewer() {
      const message = { type: "akin:viewer", archive: settings.archive, instance: this.uid };
      this.#frame.contentWindow?.postMessage(message, akinOrigin);
    }

    /** @param {number} retryMs */
    #awaitAnswer(retryMs) {
      this.#stopTimers();
      this.#retryTimer = setTimeout(() => this.#load(), retryMs);
      this.#complaintTimer = setTimeout(() => {
        this.#status.textContent = "Akin does not answer. The viewer works without it, and this panel keeps trying.";
        this.#showFrame(false);
      }, patienceMs);
    }

    #stopTimers() {
      clearTimeout(this.#complaintTimer);
      clearTimeout(this.#retryTimer);
    }

    /** @param {boolean} isShown */
    #showFrame(isShown) {
      this.#frame.style.visibility = isShown ? "" : "hidden";
      this.#placeholder.style.display = isShown ? "none" : "";
    }

    /** @param {MessageEvent} event */
    #onMessage = ({ origin, source, data }) => {
      if (origin !== akinOrigin || source !== this.#frame.contentWindow) {
        return;
      }
      if (data?.type === "akin:ready") {
        this.#stopTimers();
        this.#showFrame(true);
      } else if (data?.type === "akin:open") {
        openStudy(data);
      } else if (data?.type === "akin:close") {
        closePanel?.();
      }
    };
  }

  /**
   * @param {any} services OHIF's services
   * @returns {() => void} a function that closes the panel
   */
  function openPanel(services) {
    const panel = new Panel(imageInView(services));

    // The panel must never stay on another patient. It polls for the image in view, because OHIF has no single
    // event that covers scrolling, a change of layout and a change of route.
    const followTimer = setInterval(() => {
      const uid = imageInView(services);
      if (uid !== panel.uid) {
        panel.follow(uid);
      }
    }, followIntervalMs);

    const viewer = document.getElementById("root") ?? document.body;
    viewer.style.marginRight = panelBox.width;
    return () => {
      clearInterval(followTimer);
      panel.remove();
      viewer.style.marginRight = "";
      closePanel = undefined;
    };
  }

  /**
   * Returns a DICOM sequence as an array. OHIF may give one item bare, and leaves an empty sequence out.
   * @param {any} sequence
   * @returns {any[]}
   */
  function itemsOf(sequence) {
    return sequence ? [sequence].flat() : [];
  }

  /**
   * Returns the SOP Instance UIDs in a sequence of studies, series and instances (PS3.3 table C.17-3).
   * @param {any} studies
   * @returns {string[]}
   */
  function referencedUIDs(studies) {
    return itemsOf(studies)
      .flatMap((study) => itemsOf(study.ReferencedSeriesSequence))
      .flatMap((series) => itemsOf(series.ReferencedSOPSequence))
      .map((instance) => instance.ReferencedSOPInstanceUID);
  }

  /** @param {any} displaySet what OHIF lists, and opens in a viewport: mostly a series */
  function isByAkin(displaySet) {
    return displaySet.Modality === "SR" && displaySet.instance?.ManufacturerModelName === "Akin";
  }

  /**
   * Gives each report of a series a display set of its own, since OHIF opens only one report of each.
   * An earlier version of Akin put all the reports of a study in one series.
   * @param {any} displaySet
   * @param {any} ohif
   */
  function splitSeries(displaySet, { servicesManager, extensionManager }) {
    const { displaySetService } = servicesManager.services;
    const handler = extensionManager.getModuleEntry(displaySet.SOPClassHandlerId);
    /** @type {any[]} */
    const reports = displaySet.instances;
    displaySetService.deleteDisplaySet(displaySet.displaySetInstanceUID);
    displaySetService.addDisplaySets(...reports.flatMap((report) => handler.getDisplaySetsFromSeries([report])));
  }

  /**
   * Lists only those of Akin's reports that are in force: none supersedes them, and their image is in their study.
   * It must run again whenever a series has loaded, as that may hold a report's image or its successor.
   * @param {any} ohif
   */
  function listPresentReports(ohif) {
    const { displaySetService } = ohif.servicesManager.services;
    /** @type {any[]} */
    const displaySets = displaySetService.getActiveDisplaySets();
    const reportSets = displaySets.filter(isByAkin);
    const shared = reportSets.find((displaySet) => displaySet.instances.length > 1);
    if (shared) {
      // Adding the parts runs this function again.
      splitSeries(shared, ohif);
      return;
    }

    const superseded = reportSets.flatMap(({ instance }) => referencedUIDs(instance.PredecessorDocumentsSequence));
    for (const displaySet of reportSets) {
      const report = displaySet.instance;
      const image = imageOf(report, displaySets);
      displaySet.excludeFromThumbnailBrowser = !image || superseded.includes(report.SOPInstanceUID);
      if (image) {
        displaySet.SeriesDescription = describeReport(report, image);
      }
    }
    if (reportSets.length > 0) {
      // This makes the study list draw itself again. No data is loaded anew.
      displaySetService.setDisplaySetMetadataInvalidated(reportSets[0].displaySetInstanceUID, false);
    }
  }

  /**
   * Returns a report's description, with its image's numbers even if Akin did not know them when it wrote the report.
   * @param {any} report
   * @param {any} image
   */
  function describeReport(report, image) {
    const description = String(report.SeriesDescription ?? "");
    const numbers = `S${image.SeriesNumber ?? "?"}/I${image.InstanceNumber ?? "?"}`;
    if (description === sharedSeriesDescription) {
      return `Akin ${numbers}; not diagnosis`;
    }
    const hasNumbers = image.SeriesNumber || image.InstanceNumber;
    return hasNumbers ? description.replace(/^Akin UID[\d.]+/, `Akin ${numbers}`) : description;
  }

  /**
   * Returns the image that a report is about, if OHIF has it in the report's study.
   * @param {any} report
   * @param {any[]} displaySets
   */
  function imageOf(report, displaySets) {
    const [uid] = referencedUIDs(report.CurrentRequestedProcedureEvidenceSequence);
    return displaySets
      .filter((displaySet) => displaySet.StudyInstanceUID === report.StudyInstanceUID)
      .flatMap((displaySet) => displaySet.instances ?? [])
      .find((instance) => instance.SOPInstanceUID === uid);
  }

  /** @type {{unsubscribe: () => void} | undefined} it is set while a study is open */
  let displaySetSubscription;

  const extension = {
    id: "akin",
    /** @param {any} ohif */
    onModeEnter(ohif) {
      const { displaySetService } = ohif.servicesManager.services;
      const added = displaySetService.EVENTS.DISPLAY_SETS_ADDED;
      displaySetSubscription?.unsubscribe();
      displaySetSubscription = displaySetService.subscribe(added, () => listPresentReports(ohif));
    },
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
    onModeExit() {
      closePanel?.();
      displaySetSubscription?.unsubscribe();
      displaySetSubscription = undefined;
    },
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
