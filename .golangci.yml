version: "2"

linters:
  default: standard
  disable: [govet] # .ci/run runs go vet itself
  enable: [bodyclose, depguard, errorlint, forbidigo, lll, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], text: Clustered, path: sidecar/(service|config)/}
      - {linters: [forbidigo], text: Instance, path: 'sidecar/(catalogue|store|service/backup)/|_test\.go'}
      # A struct's tag cannot be broken across lines.
      - linters: [lll]
        source: '`(json|doc|query|path|header|form|toml):".*`'
  settings:
    # The formatter wraps code at 120 columns. This catches the comments and strings that it leaves alone.
    lll:
      line-length: 125
      tab-width: 2
    # Imports point one way; docs/architecture.md draws them.
    depguard:
      rules:
        dicomio:
          list-mode: lax
          files: ["**/dicomio/**"]
          allow: [example.com/akin/dicomio, example.com/akin/internal]
          deny: [{pkg: example.com/akin, desc: dicomio uses no other part}]
        features:
          list-mode: lax
          files: ["**/features/**"]
          allow: [example.com/akin/features, example.com/akin/internal]
          deny:
            - {pkg: example.com/akin, desc: features uses no other part}
            - {pkg: net/http, desc: features has no network}
            - {pkg: database/sql, desc: features has no database}
            - {pkg: github.com/suyashkumar/dicom, desc: features knows no DICOM}
        dimse-and-plugin:
          list-mode: lax
          files: ["**/dimse/**", "**/plugin/**", "!**/sidecar/e2e/**"]
          deny:
            - {pkg: example.com/akin/sidecar, desc: only dicomio may be used here}
            - {pkg: example.com/akin/features, desc: only dicomio may be used here}
        event:
          list-mode: lax
          files: ["**/plugin/event/**", "!$test"]
          deny: [{pkg: example.com/akin, desc: any publisher must be able to import the contract alone}]
        # Within the sidecar, from the bottom up.
        record:
          list-mode: lax
          files:
            - "**/sidecar/record/**"
            - "!$test"
          deny: [{pkg: example.com/akin/sidecar, desc: "the nouns import nothing of the sidecar"}]
        sidecar-internal:
          list-mode: lax
          files:
            - "**/sidecar/internal/background/**"
            - "**/sidecar/internal/metrics/**"
            - "**/sidecar/internal/sheet/**"
            - "**/sidecar/internal/version/**"
            - "!$test"
          deny: [{pkg: example.com/akin/sidecar, desc: "these import nothing of the sidecar"}]
        conversions:
          list-mode: lax
          files:
            - "**/sidecar/ingest/intake/**"
            - "**/sidecar/outbox/report/**"
            - "**/sidecar/radiographs/header/**"
            - "**/sidecar/cervigrams/findings/**"
            - "**/sidecar/cervigrams/index/**"
            - "**/sidecar/reporttext/hl7/**"
            - "**/sidecar/reporttext/mention/**"
            - "**/sidecar/radiographs/labels/**"
            - "**/sidecar/radiographs/evaluation/**"
            - "**/sidecar/radiographs/weights/**"
            - "**/sidecar/radiographs/index/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/radiographs/header
            - example.com/akin/sidecar/outbox/report
            - example.com/akin/sidecar/store/blob
            - example.com/akin/sidecar/reporttext/mention
            - example.com/akin/sidecar/cervigrams/findings
          deny: [{pkg: example.com/akin/sidecar, desc: "a conversion or an index knows no database and no configuration"}]
        config:
          list-mode: lax
          files:
            - "**/sidecar/config/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/ingest/intake
            - example.com/akin/sidecar/radiographs/header
            - example.com/akin/sidecar/outbox/report
            - example.com/akin/sidecar/reporttext/hl7
          deny: [{pkg: example.com/akin/sidecar, desc: "the configuration uses only the nouns and the conversions"}]
        store:
          list-mode: lax
          files:
            - "**/sidecar/store/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/store
          deny: [{pkg: example.com/akin/sidecar, desc: "the store is only the database"}]
        bus:
          list-mode: lax
          files:
            - "**/sidecar/bus/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/config
          deny: [{pkg: example.com/akin/sidecar, desc: "the bus knows nothing of images"}]
        archive:
          list-mode: lax
          files:
            - "**/sidecar/archive/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/ingest/intake
          deny: [{pkg: example.com/akin/sidecar, desc: "an archive knows nothing of the catalogue"}]
        access:
          list-mode: lax
          files:
            - "**/sidecar/access/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/access/audit/atna
          deny: [{pkg: example.com/akin/sidecar, desc: "access knows nothing of the catalogue"}]
        outbox:
          list-mode: lax
          files:
            - "**/sidecar/outbox/*.go"
            - "**/sidecar/outbox/results/*.go"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/archive
            - example.com/akin/sidecar/outbox
            - example.com/akin/sidecar/radiographs/header
          deny: [{pkg: example.com/akin/sidecar, desc: "the outbox is below the catalogue, and knows no kind of image"}]
        catalogue:
          list-mode: lax
          files:
            - "**/sidecar/catalogue/**"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/outbox$
          deny: [{pkg: example.com/akin/sidecar, desc: "the catalogue knows no kind of image"}]
        radiographs:
          list-mode: lax
          files:
            - "**/sidecar/radiographs/*.go"
            - "**/sidecar/radiographs/learning/*.go"
            - "**/sidecar/radiographs/rankings/*.go"
            - "**/sidecar/radiographs/teaching/*.go"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/outbox
            - example.com/akin/sidecar/catalogue
            - example.com/akin/sidecar/radiographs
          deny: [{pkg: example.com/akin/sidecar, desc: "a kind of image knows no other kind, and not how images arrive"}]
        cervigrams:
          list-mode: lax
          files:
            - "**/sidecar/cervigrams/*.go"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/outbox
            - example.com/akin/sidecar/catalogue
            - example.com/akin/sidecar/cervigrams
          deny: [{pkg: example.com/akin/sidecar, desc: "a kind of image knows no other kind, and not how images arrive"}]
        findingtable:
          list-mode: lax
          files: ["**/sidecar/findingtable/**", "!$test"]
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/catalogue
            - example.com/akin/sidecar/cervigrams
          deny: [{pkg: example.com/akin/sidecar, desc: "a table's findings are saved through the catalogue"}]
        ingest:
          list-mode: lax
          files:
            - "**/sidecar/ingest/*.go"
            - "**/sidecar/ingest/spool/*.go"
            - "!$test"
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/internal
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/archive
            - example.com/akin/sidecar/bus
            - example.com/akin/sidecar/outbox$
            - example.com/akin/sidecar/catalogue
            - example.com/akin/sidecar/ingest
            - example.com/akin/sidecar/outbox/report
            - example.com/akin/sidecar/radiographs/header$
          deny: [{pkg: example.com/akin/sidecar, desc: "ingest reaches the kinds of image only through the catalogue"}]
        reporttext:
          list-mode: lax
          files: ["**/sidecar/reporttext/*.go", "!$test"]
          allow:
            - example.com/akin/sidecar/record
            - example.com/akin/sidecar/config
            - example.com/akin/sidecar/store
            - example.com/akin/sidecar/reporttext
          deny: [{pkg: example.com/akin/sidecar, desc: "report text needs only the store"}]
        cohorts:
          list-mode: lax
          files: ["**/sidecar/cohorts/**", "!$test"]
          deny:
            - {pkg: example.com/akin/sidecar/api, desc: cohorts are below the API}
            - {pkg: example.com/akin/sidecar/ingest$, desc: a cohort only reads the catalogue}
        erasure:
          list-mode: lax
          files: ["**/sidecar/erasure/**", "!$test"]
          deny:
            - {pkg: example.com/akin/sidecar/api, desc: erasure is below the API}
            - {pkg: example.com/akin/sidecar/web, desc: erasure is below the page}
        routing:
          list-mode: lax
          files: ["**/sidecar/routing/**", "!$test"]
          deny:
            - {pkg: example.com/akin/sidecar/api, desc: routing is below the API}
            - {pkg: example.com/akin/sidecar/web, desc: routing is below the page}
        api:
          list-mode: lax
          files: ["**/sidecar/api/**", "**/sidecar/web/**", "!$test"]
          deny:
            - {pkg: example.com/akin/sidecar/store, desc: "the API parses, calls and presents, and the rules use the store"}
            - {pkg: example.com/akin/sidecar/bus, desc: "the API parses, calls and presents, and ingest uses the bus"}
        cli:
          list-mode: lax
          files: ["**/sidecar/cli/**", "!$test"]
          deny:
            - {pkg: example.com/akin/sidecar/store$, desc: the command line is a client of the API}
            - {pkg: example.com/akin/sidecar/catalogue, desc: the command line is a client of the API}
            - {pkg: example.com/akin/sidecar/ingest$, desc: the command line is a client of the API}
    forbidigo:
      forbid:
        - {pattern: '\.Clustered$', msg: only service and config know whether this is one machine or many}
        - {pattern: '\.(Save|Delete)Instance$', msg: only the catalogue writes the record of an image}

formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 2
      reformat-tags: false

run:
  build-tags: [orthanc]
