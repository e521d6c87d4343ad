package cluster

import (
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestReportTextMovesToAClusterWhoseNodesAllTakeMessages(t *testing.T) {
	s := newSite(t, 1)
	archive := orthancArchive(testrig.StartOrthanc(t, nil).URL)
	settings := archive + "[hl7]\nlisten = '127.0.0.1:0'\narchive = 'imported'\n"
	send := func(to *akintest.Akin, report akintest.ORU) {
		t.Helper()
		if code := akintest.SendHL7(t, to.HL7(), report.Message()); code != "AA" {
			t.Fatalf("got %q", code)
		}
	}
	old := akintest.Serve(t, settings)
	query, image := akintest.Phantom(0, 1), akintest.Phantom(0, 2)
	image.Set(tag.AccessionNumber, "A1")
	old.Try("POST /import", akintest.Encode(t, query))
	old.Try("POST /import", akintest.Encode(t, image))
	report := akintest.ORU{Patient: image.Text(tag.PatientID), Accession: "A1", Text: "Effusion."}
	send(old, report)
	old.Stop()

	first, second := s.install(settings), s.install(settings)
	first.Run("migrate", "--from", old.Data())
	first.Start()
	second.Start()
	expectFound := func(word string, want int) {
		t.Helper()
		results := akintest.Call[api.Results](first.Akin, "GET /instances/"+akintest.UID(query)+"/similar?says="+word, nil)
		list := akintest.Call[api.Records](first.Akin, "GET /instances?says="+word, nil)
		if len(results.Results) != want || len(list.Instances) != want {
			t.Errorf("%s finds %+v and %+v", word, results, list)
		}
	}
	expectFound("effusion", 1)
	report.Text = "Fracture. No effusion."
	send(second.Akin, report)
	expectFound("effusion", 0)
	expectFound("fracture", 1)
	second.Run("forget", report.Patient, "--yes")
	expectFound("fracture", 0)
}
