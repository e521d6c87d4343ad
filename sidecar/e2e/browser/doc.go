// Package browser tests the web page, the OHIF button and the Orthanc Explorer
// button in headless Chromium, against a real Orthanc and on real images.
// With AKIN_SLOW, the main flows run in Firefox too.
//
// The tests run in parallel, since each spends much of its time waiting for the page to ask Akin again.
//
// AKIN_OHIF names the dist folder of npm's @ohif/app. If AKIN_SCREENSHOTS names a
// folder, the tests leave pictures of every screen there, wide and narrow.
//
// The tests need Debian's chromium-headless-shell, orthanc, orthanc-dicomweb, orthanc-dev and gcc. With AKIN_SLOW they
// also need firefox-esr, and the axe-core and oidc-provider that "npm ci" installs.
//
//	npm pack @ohif/app@3.13.2 && tar xzf ohif-app-3.13.2.tgz -C /tmp
//	AKIN_TESTDATA=/path/to/data AKIN_OHIF=/tmp/package/dist go test ./sidecar/e2e/browser
package browser
