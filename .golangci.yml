version: "2"

linters:
  default: standard
  disable: [govet] # .ci/run runs go vet itself
  enable: [bodyclose, depguard, errorlint, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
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
  enable: [gofmt]

run:
  build-tags: [orthanc]
