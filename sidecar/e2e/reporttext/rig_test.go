package reporttext

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

type oru = akintest.ORU

// site is an installation whose HL7 messages are about imported images.
type site struct {
	*akintest.Akin
	t *testing.T
}

// serve starts a site. The settings are further keys of the table hl7.
func serve(t *testing.T, settings string) site {
	return site{Akin: akintest.Serve(t, "[hl7]\nlisten = '127.0.0.1:0'\narchive = 'imported'\n"+settings), t: t}
}

func radiograph(uid, patient, accession string) dicomio.Dataset {
	object := akintest.Phantom(0, int(uid[len(uid)-1]))
	object.Set(tag.SOPInstanceUID, uid)
	object.Set(tag.PatientID, patient)
	object.Set(tag.AccessionNumber, accession)
	return object
}

func (s site) add(object dicomio.Dataset) {
	s.t.Helper()
	akintest.Call[api.Imported](s.Akin, "POST /import", akintest.Encode(s.t, object))
}

func (s site) send(report oru, wantCode string) {
	s.t.Helper()
	if code := akintest.SendHL7(s.t, s.HL7(), report.Message()); code != wantCode {
		s.t.Fatalf("%.200v: got %q, want %s", report, code, wantCode)
	}
}

// textOf returns the reports on an image, each after its status.
func (s site) textOf(uid string) string {
	var all []string
	for _, text := range s.Record(uid).ReportTexts {
		all = append(all, text.Status+": "+text.Text)
	}
	return strings.Join(all, " | ")
}

func (s site) expectText(uid, want string) {
	s.t.Helper()
	if got := s.textOf(uid); got != want {
		s.t.Errorf("%s has %q, want %q", uid, got, want)
	}
}

// found returns the sorted UIDs in a list or among the results of a search, each with its sentence.
func (s site) found(answer akintest.Answer) string {
	if answer.Status != http.StatusOK {
		return fmt.Sprint("status ", answer.Status)
	}
	body := akintest.Decode[struct{ Instances, Results []api.Summary }](s.t, answer.Body)
	var found []string
	for _, image := range slices.Concat(body.Instances, body.Results) {
		found = append(found, strings.TrimSpace(image.SOPInstanceUID+" "+image.ReportSentence))
	}
	slices.Sort(found)
	return strings.Join(found, " | ")
}

func (s site) expectListed(says, want string) {
	s.t.Helper()
	if got := s.found(s.Try("GET /instances?says="+url.QueryEscape(says), nil)); got != want {
		s.t.Errorf("says=%s finds %q, want %q", says, got, want)
	}
}
