package irregular

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

type attributes map[tag.Tag]string

// radiograph returns a phantom of its own patient, with some attributes changed.
func radiograph(seed int, changes attributes) dicomio.Dataset {
	ds := akintest.Phantom(0, seed)
	for t, value := range changes {
		ds.Set(t, value)
	}
	return ds
}

const hexUID = "1.2.9f3a77c3"

// oddRadiographs must all be indexed. The last two have invalid UIDs, and the others can have a report.
func oddRadiographs() []dicomio.Dataset {
	return []dicomio.Dataset{
		radiograph(1, attributes{tag.Modality: "DR"}),
		radiograph(2, attributes{tag.Modality: "RF"}),
		radiograph(3, attributes{tag.SOPClassUID: "1.2.392.200036.9125.1.1.2"}),
		radiograph(4, attributes{tag.SOPClassUID: "1.2.840.10008.5.1.4.1.1.7", tag.Modality: "DR"}),
		radiograph(5, attributes{tag.SOPClassUID: "1.3.6.1.4.1.99999.1", tag.Modality: "DX"}),
		radiograph(6, attributes{tag.SOPInstanceUID: hexUID, tag.StudyInstanceUID: "1.2.9f3a77c1"}),
		radiograph(7, attributes{tag.SeriesInstanceUID: "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"}),
	}
}

func ctSlice() dicomio.Dataset {
	return radiograph(8, attributes{tag.SOPClassUID: "1.2.840.10008.5.1.4.1.1.2", tag.Modality: "CT"})
}

func directory(t *testing.T) []byte {
	meta, err := dicomio.EncodeMeta("1.2.840.10008.1.3.10", "1.2.3", dicomio.ExplicitLittleEndian)
	if err != nil {
		t.Fatal(err)
	}
	const emptyDirectoryRecordSequence = "\x04\x00\x20\x12SQ\x00\x00\x00\x00\x00\x00"
	return append(meta, emptyDirectoryRecordSequence...)
}

func settings(t *testing.T, archive string) string {
	const format = "model = %q\nreport_threshold = 0\n[archives.main]\nwrite_reports = true\nexisting = 'report'\n%s\n"
	return fmt.Sprintf(format, akintest.PhantomModel(t), archive)
}

func writeFolder(t *testing.T, objects ...dicomio.Dataset) string {
	folder := t.TempDir()
	for n, object := range objects {
		testrig.WriteFile(t, folder, fmt.Sprint("IM", n), akintest.Encode(t, object))
	}
	return folder
}

// awaitCounts waits until nothing is left to do and the archive has these counts.
func awaitCounts(a *akintest.Akin, images, reports, skipped, failed int) {
	what := fmt.Sprintf("%d images, %d reports, %d skipped and %d failed", images, reports, skipped, failed)
	a.Await("main", what, func(s api.ArchiveStatus) bool {
		return s.Images == images && s.ReportsSent == reports && s.Skipped == skipped && s.Failed == failed
	})
}

func expectSearchableWithoutReport(t *testing.T, a *akintest.Akin) {
	t.Helper()
	if held := a.Record(hexUID).Held; held == nil || !strings.Contains(held.Detail, "UID is invalid") {
		t.Errorf("the report is held for %+v", held)
	}
	if found := akintest.RunJSON[api.Results](a, "search", hexUID); len(found.Results) == 0 {
		t.Error("a search by the invalid UID finds nothing")
	}
}

func TestAFolderAccountsForEveryFile(t *testing.T) {
	t.Parallel()
	unsafe := radiograph(9, attributes{tag.SOPInstanceUID: "../../a b", tag.StudyInstanceUID: ""})
	folder := writeFolder(t, append(oddRadiographs(), ctSlice(), unsafe)...)
	testrig.WriteFile(t, folder, "DICOMDIR;1", directory(t))
	a := akintest.Serve(t, settings(t, fmt.Sprintf("kind = 'folder'\npath = %q", folder)))
	awaitCounts(a, 8, 5, 2, 0)
	expectSearchableWithoutReport(t, a)
}

func TestAListingAndEventsOfOrthancAccountForEveryObject(t *testing.T) {
	t.Parallel()
	for name, byEvents := range map[string]bool{"listing": false, "events": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pacs := testrig.StartOrthanc(t, nil)
			a := akintest.Install(t, settings(t, fmt.Sprintf("kind = 'orthanc'\nurl = %q", pacs.URL)))
			if byEvents {
				a.Start()
				a.Settle("main", 0)
			}
			unsafe := radiograph(9, attributes{tag.StudyInstanceUID: "1.2+3"})
			spaced := radiograph(10, attributes{tag.StudyInstanceUID: "1.2 4", tag.SOPInstanceUID: "1.2 5"})
			for _, object := range append(oddRadiographs(), ctSlice(), unsafe, spaced) {
				pacs.Store(akintest.Encode(t, object))
			}
			if !byEvents {
				a.Start()
			}
			awaitCounts(a, 8, 5, 1, 1)
			expectSearchableWithoutReport(t, a)
		})
	}
}

func TestOddRadiographsCanBePushed(t *testing.T) {
	t.Parallel()
	a := akintest.Serve(t, "")
	objects := oddRadiographs()
	for _, object := range objects {
		if err := akintest.CStore(t, a.DICOM(), "MODALITY", object); err != nil {
			t.Fatal(err)
		}
	}
	a.Settle("received", len(objects))
	a.Record(hexUID)
}

func TestImportingADiscSkipsItsDirectory(t *testing.T) {
	t.Parallel()
	folder := writeFolder(t, oddRadiographs()...)
	testrig.WriteFile(t, folder, "DICOMDIR", directory(t))
	result := akintest.Install(t, "").Command("import", folder)
	added := strings.Count(result.Stdout, "added")
	if result.Code != 0 || added != 7 || !strings.Contains(result.Stderr, "only lists other files") {
		t.Errorf("got %+v", result)
	}
}

func TestAnArchivesCharsetMendsNamesAndTheirReports(t *testing.T) {
	t.Parallel()
	const name = "测试^虚构"
	truthful := radiograph(1, attributes{tag.PatientName: name})
	inGB18030, _ := simplifiedchinese.GB18030.NewEncoder().String(name)
	// The spaces are padding, which keeps the length of the value.
	inGB18030 += strings.Repeat(" ", len(name)-len(inGB18030))
	misdeclared := radiograph(2, attributes{tag.PatientName: name})
	folder := writeFolder(t, truthful)
	testrig.WriteFile(t, folder, "GB", bytes.Replace(akintest.Encode(t, misdeclared), []byte(name), []byte(inGB18030), 1))

	archive := fmt.Sprintf("kind = 'folder'\npath = %q\n", folder)
	a := akintest.Serve(t, settings(t, archive))
	awaitCounts(a, 2, 1, 0, 0)
	a.Stop()

	a.Configure(settings(t, archive+"charset = 'GB18030'"))
	a.Start()
	a.Run("reconcile", "main")
	awaitCounts(a, 2, 2, 0, 0)
	for _, object := range []dicomio.Dataset{truthful, misdeclared} {
		if got := a.Record(akintest.UID(object)).Patient.Name; got != name {
			t.Errorf("the name is %q", got)
		}
	}
}
