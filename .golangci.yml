version: "2"

linters:
  default: standard
  disable: [govet] # .ci/run runs go vet itself
  enable: [bodyclose, depguard, errorlint, lll, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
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
          files: ["**/dimse/**", "**/plugin/**"]
          deny:
            - {pkg: example.com/akin/sidecar, desc: only dicomio may be used here}
            - {pkg: example.com/akin/features, desc: only dicomio may be used here}
        event:
          list-mode: lax
          files: ["**/plugin/event/**", "!$test"]
          deny: [{pkg: example.com/akin, desc: any publisher must be able to import the contract alone}]

formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 2
      reformat-tags: false

run:
  build-tags: [orthanc]
