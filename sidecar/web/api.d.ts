// The API's answers, as far as the page reads them. GET /api/v1/openapi.json describes them in full.
declare namespace Akin {
  type Role = "reader" | "annotator" | "admin";

  interface Session {
    caller?: { name: string; role: Role; grants: string[] };
    logins: string[];
    allowed_origins?: string[];
    drafts?: DraftKeys;
  }

  interface DraftKeys {
    owner: string;
    key: string;
  }

  /** What identifies a stored image, and what a list shows of it. */
  interface Summary {
    archive: string;
    sop_instance_uid: string;
    series_instance_uid: string;
    study_instance_uid: string;
    kind: string;
    modality: string;
    study_date: string;
    thumbnail: string;
    patient: { id: string; name?: string; birth_date?: string };
    sex?: string;
    age?: number;
    accession?: string;
    station?: string;
    source?: string;
    code?: string;
    meaning?: string;
    findings?: Record<string, Finding>;
    report_sentence?: string;
    collections?: { name: string; note?: string; by: string; at: string }[];
  }

  interface Collection {
    name: string;
    images: number;
  }

  /** Whether a search may rank by a finding, and how well that does on held-out patients. */
  interface Ranking {
    name: string;
    state: "offered" | "learning" | "not_offered";
    reason?: string;
    kappa?: number;
    plain_kappa?: number;
    patients?: number;
  }

  /** The value of a named finding. It has one of its fields, or none to remove the finding. */
  interface FindingValue {
    number?: number;
    category?: string;
    text?: string;
  }

  interface Finding extends FindingValue {
    of: "image" | "study";
  }

  type FindingsChange = Record<Finding["of"], Record<string, FindingValue>>;

  interface FindingUse {
    name: string;
    type: string;
  }

  /** A message of the API. It has a plain wording too if its detail has words that only an operator can use. */
  interface Message {
    detail: string;
    plain?: string;
  }

  /** The state of the latest report, and the reason if a report is being held back. */
  interface Reported {
    report?: {
      state: string;
      error?: string;
      is_withdrawal?: boolean;
      waiting?: Message & { reason: string; next_attempt?: string };
    };
    held?: Message & { reason: string };
  }

  /** The whole record of a stored image. */
  interface Image extends Summary, Reported, Size {
    version: string;
    /** A newer image has a greater one. */
    position: number;
    header: {
      body_part_examined?: string;
      view_position?: string;
      laterality?: string;
      series_description?: string;
      study_description?: string;
    };
    report_texts?: { status: string; author?: string; written_at?: string; text: string }[];
    duplicates?: Summary[];
    annotation?: Annotation;
    cervigram?: Cervigram;
  }

  /** A radiograph's tag. Its pixel_code is the answer from the pixels alone. */
  interface Annotation {
    code: string;
    pixel_code: string;
    meaning: string;
    confidence: number;
    unfamiliar: boolean;
    unusual?: boolean;
    turn: number;
    test_pattern?: boolean;
    model?: string;
    corrected_by?: string;
    axes: { name: string; code: string; meaning: string; confidence: number }[];
    witnesses?: { name: string; text?: string; meaning: string; learnt?: boolean; overruled?: boolean }[];
    contradictions?: { attribute: string; header: string; pixels: string }[];
    neighbours?: Neighbour[];
  }

  /** A training image with its label. It has no instance if the model came from a file. */
  interface Neighbour {
    code: string;
    meaning: string;
    distance: number;
    instance?: Summary;
  }

  /** A term of one axis of the IRMA code. Its prefix is its code without the padding. */
  interface Term {
    axis: string;
    prefix: string;
    code: string;
    meaning: string;
  }

  interface Size {
    rows: number;
    columns: number;
  }

  /** A part of a radiograph, in the pixels of the original, whose size it has too. */
  interface Box extends Size {
    x: number;
    y: number;
    width: number;
    height: number;
    mirrored?: boolean;
  }

  interface Preview extends Size {
    kind: string;
    png: string;
    frames?: number;
  }

  type Point = [x: number, y: number];

  /** What is drawn on a cervigram, in the original photograph's pixels. */
  interface Outlines {
    os?: Point;
    axis_degrees: number;
    cervix?: Point[];
    regions: { type: string; polygon: Point[]; holes?: Point[][] }[];
  }

  /** All that is in the editor: the marking, and any outline that is still open with the tool that draws it. */
  interface Drawing {
    marking: Outlines;
    open_outline?: Point[];
    tool?: "adjust" | "os" | "lesion" | "hole" | "cervix";
  }

  /** An unsaved drawing, with the version of the record and the name of the marking that it began from. */
  interface Draft extends Drawing {
    id: string;
    at: string;
    version?: string;
    author?: string;
    object_uid?: string;
  }

  /** Where a region lies round the os, as an hour of the clock. */
  interface Position {
    type: string;
    clock: number;
    circumferential?: boolean;
  }

  /** Stored outlines with their author, and the position of each region. */
  interface Marking extends Reported {
    id?: number;
    author?: string;
    object_uid?: string;
    proposal: boolean;
    landmark: string;
    own: boolean;
    editable: boolean;
    marking: Outlines;
    regions: Position[] | null;
  }

  interface Findings {
    histology?: string;
    hpv?: string;
    swede_score?: number;
    note?: string;
  }

  interface Cervigram extends Size {
    frames: number;
    frame: number;
    stage: string;
    suggested_stage?: string;
    findings: Findings;
    markings: Marking[];
  }

  /** All that people have said of an image's picture, newest first. */
  interface History {
    entries: HistoryEntry[];
  }

  interface HistoryEntry {
    subject: "correction" | "marking" | "stage" | "findings" | "image_findings" | "collection" | "dismissal";
    by: string;
    at: string;
    withdrawn?: boolean;
    elsewhere?: boolean;
    collection?: string;
    note?: string;
    code?: string;
    meaning?: string;
    author?: string;
    marking?: Outlines;
    stage?: string;
    findings?: Findings;
    named?: Record<string, FindingValue>;
  }

  interface Visits {
    visits: Visit[];
    lesions: Lesion[];
  }

  interface Visit {
    study_instance_uid: string;
    study_date: string;
    study_time?: string;
    own?: boolean;
    images: Image[];
  }

  /** The regions of a patient's markings that are taken for the same lesion. */
  interface Lesion {
    type: string;
    sightings: Sighting[];
  }

  interface Sighting {
    study_instance_uid: string;
    stage: string;
    author: string;
    clock: number;
    circumferential?: boolean;
    share_of_cervix?: number;
  }

  /** The parameters that left out every case of a search. */
  interface WhyEmpty {
    rules: string[];
    detail: string;
  }

  /** An image of the same patient and body part, compared with the present one. */
  interface Prior extends Summary {
    side: "same" | "unknown" | "other";
    view: "same" | "unknown" | "other";
    earlier: boolean;
  }

  interface Priors {
    priors: Prior[];
    total: number;
    study: Summary[];
  }

  /** An image as a card shows it: a search result, a neighbour, a prior, or a photograph from an earlier visit. */
  interface Case extends Summary {
    /** How a prior differs from the present image. The page writes it. */
    caveat?: string;
    distance?: number;
    cervigram?: Cervigram;
    box?: Box;
    cues?: Record<string, number>;
  }

  interface Results {
    results: Case[];
    annotation?: Annotation;
    query?: { by: string; marking?: Marking };
    why_empty?: WhyEmpty;
  }

  interface Status {
    version: string;
    model?: string;
    tagging: string;
    report_threshold: number;
    report_text?: { structured_reports: boolean; hl7: boolean };
    images: number;
    archives: Archive[];
    destinations?: Destination[];
  }

  interface Destination {
    name: string;
    pending: number;
    sent: number;
    failed: number;
    expired: number;
    fault?: string;
  }

  interface Archive {
    name: string;
    kind: string;
    write_reports: boolean;
    images: number;
    unfilled: number;
    waiting: number;
    skipped: number;
    failed: number;
    reports_sent: number;
    reports_pending: number;
    faults?: Record<string, string>;
    backfill?: Backfill;
    stopped_backfill?: Backfill;
  }

  interface Backfill {
    from?: string;
    to?: string;
    rate?: number;
    write_reports?: boolean;
    checked: number;
    fetched: number;
    total?: number;
    speed?: number;
    seconds_left?: number;
    paused: boolean;
    done: boolean;
  }

  /** The numbers of one station's radiographs in one month. */
  interface StationMonth {
    station: string;
    month: string;
    images: number;
    tagged: number;
    empty_header: number;
    wrong_header: number;
    turned: number;
  }

  /** One way in which a station's headers are wrong. */
  interface Confusion {
    confusion: string;
    station: string;
    attribute: string;
    header: string;
    pixels: string;
    images: number;
  }

  interface Quality {
    from?: string;
    to?: string;
    months: StationMonth[];
    confusions: Confusion[];
    incomplete?: boolean;
  }

  interface Failure {
    archive: string;
    subject: string;
    stage: string;
    destination?: string;
    cause: string;
    at: string;
    object?: FailedObject;
    can_retry: boolean;
    can_dismiss: boolean;
  }

  interface FailedObject {
    patient?: Summary["patient"];
    study_date?: string;
    accession?: string;
    modality?: string;
    station?: string;
    series_description?: string;
    study_instance_uid?: string;
  }

  interface Models {
    models: Model[];
    pinned: boolean;
    training?: { started_at: string; running: boolean; failure?: string };
  }

  interface Model {
    version: number;
    trained_at: string;
    images: number;
    classes: number;
    active: boolean;
    approved: boolean;
    tainted: boolean;
    state: "active" | "available" | "overridden" | "missing" | "unusable" | "removed";
    reason?: string;
    check: { error: number; baseline: number; passed: boolean; verdict: string; summary?: string };
  }

  interface Coverage {
    threshold: number;
    reported: number;
    coverage: number;
    precision: number;
  }

  interface Evaluation {
    images: number;
    error_per_1000: number;
    exact_accuracy: number;
    at_threshold: Coverage;
    curve: Coverage[] | null;
    calibration: { ece: number; bins: { answers: number; confidence: number; precision: number }[] | null };
    confusions: { axis: string; truth_meaning: string; answer_meaning: string; images: number }[] | null;
  }

  /** Numbers of images that pass the filters of a list. Counting stops at the limit. */
  interface Counts {
    unsure: number;
    header_disagrees: number;
    newer: number;
    limit: number;
  }

  type Route = import("./page/router.js").Route;

  /** What a search starts from: a stored image, or a file that was dropped. */
  interface Subject {
    title: string;
    picture: string;
    record?: Image;
    file?: File;
    /** The frame of the file, if one is chosen. */
    frame?: string | null;
    /** Names the file in the address, and in the vault once it has been drawn on. */
    uploadID?: string;
    preview?: Preview;
  }
}
