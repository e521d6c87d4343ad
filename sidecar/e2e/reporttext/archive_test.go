package reporttext

import (
	"fmt"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestStructuredReportsFollowTheArchive(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	store := func(object dicomio.Dataset) string { return pacs.Store(akintest.Encode(t, object)) }
	settings := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\n", pacs.URL)
	s := site{Akin: akintest.Serve(t, settings), t: t}
	awaitText := func(uid, want string) {
		t.Helper()
		testrig.Eventually(t, fmt.Sprintf("%s to have %q", uid, want), func() bool { return s.textOf(uid) == want })
	}

	image := radiograph("1.1", "P1", "A1")
	first := akintest.TextReport(image, "Effusion.")
	store(first)
	store(image)
	s.Await("main", "both objects", func(a api.ArchiveStatus) bool { return a.Images == 1 && a.Waiting == 0 })
	s.expectText("1.1", "")

	s.Stop()
	s.Configure(settings + "[report_text]\nstructured_reports = true")
	s.Start()
	s.Run("reconcile", "main")
	awaitText("1.1", "final: Findings:\nEffusion.")

	otherPatient := akintest.TextReport(image, "Wrong.", first)
	otherPatient.Set(tag.PatientID, "P2")
	store(otherPatient)
	own := akintest.TextReport(image, "Wrong.")
	own.Set(tag.Manufacturer, "Akin")
	own.Set(tag.ManufacturerModelName, "Akin")
	store(own)
	dose := akintest.TextReport(image, "Wrong.")
	var title dicomio.Dataset
	title.Set(tag.CodeValue, "113701")
	dose.Set(tag.ConceptNameCodeSequence, title)
	store(dose)
	second := akintest.TextReport(image, "Fracture.", first)
	second.Set(tag.SOPClassUID, sr.Comprehensive)
	store(second)
	awaitText("1.1", "final: Findings:\nFracture.")
	s.Settle("main", 1)
	for _, word := range []string{"effusion", "wrong", "dictaphone"} {
		s.expectListed(word, "")
	}

	// This report comes before its image.
	later := radiograph("1.2", "P3", "A3")
	deleted := store(akintest.TextReport(later, "Nodule."))
	s.Settle("main", 1)
	store(later)
	awaitText("1.2", "final: Findings:\nNodule.")
	pacs.Do("DELETE", "/instances/"+deleted, nil, nil)
	awaitText("1.2", "")
	s.expectListed("nodule", "")

	store(akintest.TextReport(later, rareWord))
	awaitText("1.2", "final: Findings:\n"+rareWord)
	s.Run("forget", "P3", "--yes")
	s.Run("reconcile", "main")
	expectNoTrace(t, s.Data())
}
