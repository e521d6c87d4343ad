package teaching

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// site is an Akin beside the folders north and south, whose images have only a protocol number.
type site struct {
	*akintest.Akin
	t       *testing.T
	folders string
	// truths has what each image shows, by its UID.
	truths map[string]irma.Code
}

func openSite(t *testing.T, fill func(*site)) *site {
	s := &site{t: t, folders: t.TempDir(), truths: map[string]irma.Code{}}
	s.store("south", 4)
	fill(s)
	s.Akin = akintest.Serve(t, fmt.Sprintf(`
[learning]
min_images = 20
[archives.north]
kind = 'folder'
path = '%s/north'
write_reports = true
[archives.south]
kind = 'folder'
path = '%[1]s/south'
`, s.folders))
	s.Settle("south", 1)
	s.Settle("north", len(s.truths)-1)
	return s
}

// store puts a new image of one of [phantom.Kinds] into an archive, and returns its UID.
func (s *site) store(archive string, kind int) string {
	n := len(s.truths)
	header := phantom.Options{PatientID: fmt.Sprint("P", n), SeriesDescription: fmt.Sprint("P00", kind)}
	object := phantom.Wrap(phantom.Draw(phantom.Kinds[kind], uint64(n)), header)
	uid := akintest.UID(object)
	s.truths[uid] = phantom.Kinds[kind].Code
	testrig.WriteFile(s.t, filepath.Join(s.folders, archive), uid+".dcm", akintest.Encode(s.t, object))
	return uid
}

// answer names what the first image of a question shows, and excepts those that show something else.
func (s *site) answer(q api.Question) {
	truth := s.truths[q.Images[0].SOPInstanceUID]
	answer := api.TeachingAnswer{Code: truth.WithAxis(irma.Technique, "").String()}
	for _, image := range q.Images {
		if s.truths[image.SOPInstanceUID] != truth {
			answer.Except = append(answer.Except, image.SOPInstanceUID)
		}
	}
	akintest.Call[api.Question](s.Akin, fmt.Sprint("POST /teach/", q.ID), akintest.JSON(s.t, answer))
}

func TestASiteWithoutHeadersGetsItsFirstModelFromAnswersAlone(t *testing.T) {
	const knee = 5
	s := openSite(t, func(s *site) {
		for range 10 {
			for _, kind := range []int{0, 2, knee} {
				s.store("north", kind)
			}
		}
	})
	beforeRestart := akintest.Call[api.Question](s.Akin, "GET /teach/next", nil)
	s.Stop()
	s.Start()
	s.answer(beforeRestart)
	for {
		response := s.Try("GET /teach/next", nil)
		if response.Status == http.StatusNoContent {
			break
		}
		s.answer(akintest.Decode[api.Question](t, response.Body))
	}

	testrig.Eventually(t, "the first model", func() bool { return s.Status().Model != "" })
	arrival := s.Record(s.store("north", knee))
	if !irma.MustParseCode(arrival.Code).Matches(irma.MustParseCode("****-1**-94*-***")) {
		t.Errorf("a new knee is tagged %s", arrival.Code)
	}
	progress := akintest.Call[api.TeachingProgress](s.Akin, "GET /teach", nil)
	if progress.Taught != 31 || progress.ByHeader != 0 || progress.Sure < 31 || progress.TaughtProtocols != 4 {
		t.Errorf("the progress is %+v", progress)
	}
}

func TestAQuestionKeepsToTheCallersArchivesAndLosesAForgottenPatient(t *testing.T) {
	s := openSite(t, func(s *site) {
		for range 3 {
			s.store("north", 0)
		}
	})
	south := strings.TrimSpace(s.Run("token", "create", "south", "--role", "annotator", "--archive=south"))
	ofSouth := akintest.Decode[api.Question](t, s.As(south, "GET /api/v1/teach/next", nil).Body)
	if len(ofSouth.Images) != 1 || ofSouth.Images[0].Archive != "south" {
		t.Errorf("a caller of the south is shown %+v", ofSouth.Images)
	}

	ofNorth := akintest.Call[api.Question](s.Akin, "GET /teach/next", nil)
	s.answer(ofNorth)
	path := fmt.Sprint("/teach/", ofNorth.ID)
	for _, method := range []string{"GET", "POST", "DELETE"} {
		status := s.As(south, method+" "+api.Prefix+path, []byte(`{"code": "knee"}`)).Status
		if status != http.StatusNotFound {
			t.Errorf("%s of the north's question gives %d", method, status)
		}
	}

	first := ofNorth.Images[0]
	history := akintest.Call[api.History](s.Akin, "GET /instances/"+first.SOPInstanceUID+"/history", nil)
	if len(history.Entries) != 1 || history.Entries[0].Subject != "teaching" {
		t.Errorf("the history is %+v", history)
	}
	s.Run("forget", first.Patient.ID, "--yes")
	if left := akintest.Call[api.Question](s.Akin, "GET "+path, nil).Images; len(left) != len(ofNorth.Images)-1 {
		t.Errorf("after forgetting a patient, the question has %d of its %d images", len(left), len(ofNorth.Images))
	}
}
