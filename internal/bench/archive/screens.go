package main

import (
	"math/rand/v2"
	"strings"

	"example.com/akin/internal/bench/served"
)

// screens have capitals in their addresses where each visit has other values. Those of [withRandomValues] apply too.
var screens = []struct {
	name, address string
	// teaches marks a screen that is about groups of different pictures.
	teaches bool
}{
	{name: "worklist", address: "#/worklist"},
	{name: "worklist, one station in one year", address: "#/worklist?station=STATION&from=2017-01-01&to=2017-12-31"},
	{name: "queue Unsure", address: "#/worklist?queue=unsure"},
	{name: "queue Header disagrees", address: "#/worklist?queue=header_disagrees"},
	{name: "case with priors and similar cases", address: "#/case/ROW"},
	{name: "case, similar in a finding", address: "#/case/ROW?like=severity"},
	{name: "search", address: "#/search"},
	{name: "collections", address: "#/collections"},
	{name: "a collection of 200", address: "#/collections?collection=teaching"},
	{name: "teach, with a new question", address: "#/teach", teaches: true},
	{name: "labels", address: "#/labels", teaches: true},
	{name: "quality", address: "#/quality"},
	{name: "administration", address: "#/admin"},
}

// timeScreens prints the time from choosing each screen of the web page until Chromium has drawn it.
// Pictures can be shown only after [linkWorkingCopies], which leaves too few different ones to teach with.
func timeScreens(akin *served.Akin, random *rand.Rand, withPictures bool) {
	browser := akin.OpenBrowser(withPictures)
	defer browser.Close()
	for _, screen := range screens {
		if withPictures && screen.teaches {
			continue
		}
		browser.TimeScreen(screen.name, func() string {
			if screen.teaches {
				skipQuestion(akin)
			}
			address := withRandomValues(screen.address, random)
			return strings.ReplaceAll(address, "ROW", uidOf(2+random.IntN(*size-1)))
		})
	}
}
