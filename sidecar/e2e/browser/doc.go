// Package browser tests the web page, the OHIF button and the Orthanc Explorer
// button in headless Chromium, against a real Orthanc and on real images.
// With AKIN_SLOW, the main flows run in Firefox too.
//
// AKIN_OHIF names the dist folder of npm's @ohif/app. If AKIN_SCREENSHOTS names a
// folder, the tests leave pictures of every screen there, wide and narrow.
package browser
