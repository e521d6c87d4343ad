// Package explorer holds the script that adds a "Similar cases" button to
// Orthanc Explorer. The button is a plain link: Akin's page does its own login.
package explorer

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
)

//go:embed button.js
var button string

// Script returns JavaScript to be served in Orthanc's /plugins/explorer.js. The button
// opens the image, as one of the named archive, in Akin's page at pageURL.
func Script(pageURL, archive string) string {
	settings := map[string]string{"pageUrl": strings.TrimRight(pageURL, "/"), "archive": archive}
	settingsJSON, _ := json.Marshal(settings) // Strings always marshal.
	return fmt.Sprintf("%s\naddAkinButton(%s);\n", button, settingsJSON)
}
