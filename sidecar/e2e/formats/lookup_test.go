package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestImagesOfEarlierFoldersAreFilledForLookUp(t *testing.T) {
	const images = 24
	// Later versions store what a look-up needs from the start.
	for _, version := range []string{"testdata/1", "testdata/2", "testdata/3"} {
		t.Run(filepath.Base(version), func(t *testing.T) {
			const settings = "[learning]\nautomatic = false\n"
			a := akintest.Install(t, settings)
			must(t, os.CopyFS(a.Data(), os.DirFS(filepath.Join(version, "data"))))

			// The command alone fills what the records have. The archive is not configured, so no station is known.
			listed := a.Command("list", "--name", "synth", "--min-confidence", "0", "--format", "json")
			records := akintest.Decode[[]api.Record](t, listed.Stdout)
			if len(records) != images || !strings.Contains(listed.Stderr, "incomplete") {
				t.Fatalf("%d images are listed, with the remark %q", len(records), listed.Stderr)
			}
			searched := a.Command("search", records[0].SOPInstanceUID, "--station", "ROOM 1")
			if !strings.Contains(searched.Stderr, "incomplete") {
				t.Errorf("a search gives no warning: %+v", searched)
			}
			if status := a.Run("status"); !strings.Contains(status, "24 of 24 images are not yet prepared") {
				t.Errorf("the status is %s", status)
			}

			folder := t.TempDir()
			for _, r := range records {
				testrig.WriteFile(t, folder, r.SOPInstanceUID, fileOf(t, r))
			}
			a.Configure(fmt.Sprintf("%s[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true", settings, folder))
			a.Start()
			a.Await("main", "the images to be filled", func(s api.ArchiveStatus) bool { return s.Unfilled == 0 })
			page := akintest.Call[api.Records](a, "GET /instances?station=ROOM+1", nil)
			if len(page.Instances) != images || page.Incomplete {
				t.Errorf("%d images are found by their station, and incomplete is %v", len(page.Instances), page.Incomplete)
			}
			quality := akintest.Call[api.Quality](a, "GET /quality", nil)
			if len(quality.Months) != 1 || quality.Months[0].Images != images || quality.Months[0].Station != "ROOM 1" {
				t.Errorf("the quality is %+v", quality)
			}
		})
	}
}

// fileOf returns the file of a stored phantom, with a station that its record lacks.
func fileOf(t *testing.T, r api.Record) []byte {
	var kind, seed int
	_, err := fmt.Sscanf(r.Patient.ID, "synthetic-%d-%d", &kind, &seed)
	must(t, err)
	object := radiograph(kind, seed)
	object.Set(tag.StudyInstanceUID, r.StudyInstanceUID)
	object.Set(tag.SeriesInstanceUID, r.SeriesInstanceUID)
	object.Set(tag.SOPInstanceUID, r.SOPInstanceUID)
	object.Set(tag.StationName, "ROOM 1")
	return akintest.Encode(t, object)
}
