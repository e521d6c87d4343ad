package main

import (
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/bench/served"
	"example.com/akin/sidecar/record"
)

// screens have ROW in their addresses where each visit has another case.
var screens = []struct{ name, address string }{
	{name: "worklist of cervigrams", address: "#/worklist?kind=cervigram"},
	{name: "marked case with visits and similar cases", address: "#/case/ROW"},
	{name: "the same, among CIN2+", address: "#/case/ROW?histology=CIN2%2B"},
}

// timeScreens prints the time from choosing each screen until Chromium has drawn it.
func timeScreens(akin *served.Akin, random *rand.Rand, withPictures bool) {
	browser := akin.OpenBrowser(withPictures)
	defer browser.Close()
	for _, screen := range screens {
		browser.TimeScreen(screen.name, func() string {
			return strings.ReplaceAll(screen.address, "ROW", uidOf(2+random.IntN(*size-1)))
		})
	}
}

// linkWorkingCopies gives each generated row a synthetic photograph.
func linkWorkingCopies(t testing.TB, data string) {
	const photographs = 50
	var pictures []record.Image
	for n := range uint64(photographs) {
		// The imported photographs have the first seeds, and Akin would warn of their pictures under another patient.
		photograph, _ := phantom.New(importedPhotographs + n)
		pictures = append(pictures, record.Image{Photograph: cervigram.WorkingCopy(photograph)})
	}
	// The imported photographs have the first IDs, and row 2 has the next.
	const offset = importedPhotographs - 1
	rows := served.GeneratedRows{
		FirstID: 2 + offset,
		LastID:  *size + offset,
		UID:     func(id int) string { return uidOf(id - offset) },
	}
	served.LinkWorkingCopies(t, data, rows, pictures)
}
