package access

import (
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"
	"golang.org/x/image/draw"

	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
)

// brokenFile is a patient's name, given to a file in the archive south that cannot be read.
const brokenFile = "Brokenname"

var marking = json.RawMessage(`{
	"os": [96, 64],
	"regions": [{"type": "acetowhite", "polygon": [[105, 50], [130, 55], [125, 80], [105, 75]]}]
}`)

// specimen is an image whose every identifier occurs nowhere else.
type specimen struct {
	archive   string
	cervigram bool
	file      []byte
	markingID int64

	uid, series, study, patientID    string
	patientName, birthDate, fileName string
}

func (s specimen) isoBirthDate() string {
	return s.birthDate[:4] + "-" + s.birthDate[4:6] + "-" + s.birthDate[6:]
}

func (s specimen) note() string { return "Note on " + s.uid[len(s.uid)-12:] }

// identifiers returns the texts that only a caller who may see the specimen may be told.
func (s specimen) identifiers() []string {
	return []string{s.uid, s.series, s.study, s.patientID, s.note()}
}

// names returns the texts that also need the grant names.
func (s specimen) names() []string {
	return []string{s.patientName, `"` + s.birthDate + `"`, s.isoBirthDate(), s.fileName}
}

// parameters returns the values that make a route's path and query refer to the specimen.
func (s specimen) parameters() map[string]string {
	return map[string]string{
		"sop_instance_uid":   s.uid,
		"subject":            s.uid,
		"study":              s.study,
		"study_instance_uid": s.study,
		"archive":            s.archive,
		"held_by":            s.archive,
		"issuer":             s.archive,
		"patient":            s.patientID,
		"patient_id":         s.patientID,
		"name":               s.fileName,
		"own_patient":        "true",
		"version":            "1",
		"id":                 fmt.Sprint(s.markingID),
		"collection":         "cases like " + s.patientID,
		"route":              "chests",
		"token_name":         "minted",
	}
}

// payload is the body of a request.
type payload struct {
	media   string
	content []byte
}

// bodies returns the ways in which a route's body can refer to the specimen.
func (s specimen) bodies(r route) []payload {
	inJSON := func(value any) []payload { return []payload{{"application/json", asJSON(value)}} }
	switch r.OperationID {
	case "correct":
		return []payload{{"application/json", correction}}
	case "create-token":
		return inJSON(api.Holder{Name: "minted", Role: "reader", Archives: []string{s.archive}})
	case "open-question":
		return inJSON(api.PickedImages{UIDs: []string{s.uid}})
	case "answer-question":
		return inJSON(api.TeachingAnswer{Code: "chest"})
	case "log-in":
		return inJSON(api.Login{Link: "unknown"})
	case "mark", "edit-marking":
		return inJSON(marking)
	case "choose-frame":
		return inJSON(api.Framing{Frame: 1})
	case "change-drafts":
		return inJSON(api.DraftChange{Draft: &api.Draft{ID: "first"}})
	case "set-stage":
		return inJSON(api.Staging{Stage: "iodine"})
	case "change-findings":
		return inJSON(api.FindingsChange{Image: map[string]api.FindingValue{"remark": {Text: s.note()}}})
	case "import-findings":
		return []payload{{"text/csv", []byte("sop_instance_uid,histology\n" + s.uid + ",CIN3\n")}}
	case "search":
		upload := []payload{{"application/dicom", s.file}}
		byUID := inJSON(api.Parcel{UID: s.uid})
		byWords := inJSON(api.Parcel{Words: "acetowhite at 3 o'clock"})
		return slices.Concat(upload, byUID, byWords)
	}
	switch {
	case r.RequestBody == nil:
		return []payload{{}}
	case r.RequestBody.Value.Content["application/dicom"] != nil:
		return []payload{{"application/dicom", s.file}}
	case r.RequestBody.Value.Content["multipart/related"] != nil:
		content := fmt.Appendf(nil, "--part\r\nContent-Type: application/dicom\r\n\r\n%s\r\n--part--\r\n", s.file)
		return []payload{{`multipart/related; type="application/dicom"; boundary=part`, content}}
	}
	return inJSON(struct{}{})
}

func newSpecimen(t *testing.T, n int, archive string, isCervigram bool) specimen {
	ds := akintest.Phantom(0, n)
	if isCervigram {
		// The photograph is small, since it is searched with and marked many times.
		photograph, _ := cervix.New(uint64(n))
		small := image.NewRGBA(image.Rect(0, 0, 192, 128))
		draw.ApproxBiLinear.Scale(small, small.Rect, photograph, photograph.Rect, draw.Src, nil)
		ds = phantom.WrapPhotograph(small, phantom.Options{StudyDescription: "Colposcopy"})
	}
	s := specimen{
		archive:     archive,
		cervigram:   isCervigram,
		uid:         akintest.UID(ds),
		series:      ds.Text(tag.SeriesInstanceUID),
		study:       ds.Text(tag.StudyInstanceUID),
		patientID:   fmt.Sprint("Marker-id-", n),
		patientName: fmt.Sprint("Surname", n),
		birthDate:   fmt.Sprint("1931020", n+1),
		fileName:    fmt.Sprint("Filename", n),
	}
	ds.Set(tag.PatientID, s.patientID)
	ds.Set(tag.PatientName, s.patientName+"^Given")
	ds.Set(tag.PatientBirthDate, s.birthDate)
	s.file = akintest.Encode(t, ds)
	return s
}

// hospital is an installation with two archives and imported files.
type hospital struct {
	*akintest.Akin
	specimens []specimen
}

func openHospital(t *testing.T) *hospital {
	folders := t.TempDir()
	h := new(hospital)
	for n, archive := range []string{"north", "south", config.Imported, "north", "south"} {
		isCervigram := n > 2
		h.specimens = append(h.specimens, newSpecimen(t, n, archive, isCervigram))
	}
	for _, s := range h.specimens {
		testrig.WriteFile(t, folders, filepath.Join(s.archive, s.fileName), s.file)
	}
	testrig.WriteFile(t, folders, "south/"+brokenFile+".dcm", h.specimens[0].file[:150])
	destination := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	t.Cleanup(destination.Close)
	h.Akin = akintest.Serve(t, fmt.Sprintf(`
model = %q
[http]
listen = '127.0.0.1:0'
requests_per_second = 0
trusted_proxies = ['127.0.0.1/32']
[archives.north]
kind = 'folder'
path = '%s/north'
[archives.south]
kind = 'folder'
path = '%[2]s/south'
[[routes]]
name = 'chests'
shows = 'chest'
threshold = 0
url = %[3]q
`, akintest.PhantomModel(t), folders, destination.URL))
	h.Run("import", filepath.Join(folders, config.Imported))
	for n, s := range h.specimens {
		h.Record(s.uid)
		if s.cervigram {
			akintest.Call[api.Record](h.Akin, "PUT /instances/"+s.uid+"/findings", asJSON(api.Findings{Note: s.note()}))
			marked := akintest.Call[api.Record](h.Akin, "POST /instances/"+s.uid+"/markings", asJSON(marking))
			h.specimens[n].markingID = marked.Cervigram.Markings[0].ID
		}
	}
	h.Await("south", "the broken file", func(s api.ArchiveStatus) bool { return s.Failed == 1 })
	return h
}
