package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/akintest"
)

// hand is the index of the hand in phantom.Kinds.
const hand = 2

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readCSV(t testing.TB, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// gone tells whether an image is absent from the catalogue.
func gone(a *akintest.Akin, img dicomio.Dataset) bool {
	return a.Try("GET /instances/"+akintest.UID(img), nil).Status == http.StatusNotFound
}

// reportEveryTag returns the settings that tag with a model, and report a tag however unsure it is.
func reportEveryTag(model string) string {
	return fmt.Sprintf("model = %q\nreport_threshold = 0\n", model)
}

// folderArchive returns the settings of an archive named main, which is a folder and gets reports.
func folderArchive(dir string) string {
	return fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true\n", dir)
}

// remoteArchive returns the settings of an archive named main, which is at a URL and gets reports.
func remoteArchive(kind, url string) string {
	return fmt.Sprintf("[archives.main]\nkind = %q\nurl = %q\nwrite_reports = true\n", kind, url)
}
