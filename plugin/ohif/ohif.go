// Package ohif holds the script that adds a "Similar cases" button to the OHIF
// viewer, and hides Akin's superseded reports there. It goes at the end of the
// viewer's app-config.js; see docs/viewers.md.
package ohif

import _ "embed"

// Script defines the function addAkin. It holds no address and no secret.
//
//go:embed akin.js
var Script string
