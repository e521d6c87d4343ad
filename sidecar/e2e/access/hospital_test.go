package access

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
)

// brokenFile is a patient's name, given to a file in the archive south that cannot be read.
const brokenFile = "Brokenname"

// specimen is an image whose every identifier occurs nowhere else.
type specimen struct {
	archive   string
	cervigram bool
	file      []byte

	uid, series, study, patientID    string
	patientName, birthDate, fileName string
}

func (s specimen) isoBirthDate() string {
	return s.birthDate[:4] + "-" + s.birthDate[4:6] + "-" + s.birthDate[6:]
}

// identifiers need the scope, and names the grant as well.
func (s specimen) identifiers() []string { return []string{s.uid, s.series, s.study, s.patientID} }
func (s specimen) names() []string {
	return []string{s.patientName, `"` + s.birthDate + `"`, s.isoBirthDate(), s.fileName}
}

// parameters are the values that aim a route's path and query at the specimen.
func (s specimen) parameters() map[string]string {
	return map[string]string{
		"sop_instance_uid": s.uid, "study": s.study, "study_instance_uid": s.study, "subject": s.uid,
		"archive": s.archive, "held_by": s.archive, "issuer": s.archive, "patient": s.patientID, "patient_id": s.patientID,
		"name": s.fileName, "own_patient": "true", "version": "1", "token_name": "minted",
	}
}

// body returns what a route takes.
func (s specimen) body(r route) (media string, body []byte) {
	switch r.OperationID {
	case "correct":
		return "application/json", correction
	case "create-token":
		return "application/json", asJSON(api.Holder{Name: "minted", Role: "reader", Archives: []string{s.archive}})
	case "log-in":
		return "application/json", asJSON(api.Login{Link: "unknown"})
	}
	switch {
	case r.RequestBody == nil:
		return "", nil
	case r.RequestBody.Value.Content["application/dicom"] != nil:
		return "application/dicom", s.file
	}
	return "application/json", []byte("{}")
}

func newSpecimen(t *testing.T, n int, archive string, cervigram bool) specimen {
	ds := akintest.Phantom(0, n)
	s := specimen{
		archive: archive, cervigram: cervigram,
		uid: akintest.UID(ds), series: ds.Text(tag.SeriesInstanceUID), study: ds.Text(tag.StudyInstanceUID), patientID: fmt.Sprint("Marker-id-", n),
		patientName: fmt.Sprint("Surname", n), birthDate: fmt.Sprint("1931020", n+1), fileName: fmt.Sprint("Filename", n),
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
	folders, h := t.TempDir(), new(hospital)
	for n, archive := range []string{"north", "south", config.Imported} {
		h.specimens = append(h.specimens, newSpecimen(t, n, archive, false))
	}
	for _, s := range h.specimens {
		testrig.WriteFile(t, folders, filepath.Join(s.archive, s.fileName), s.file)
	}
	testrig.WriteFile(t, folders, "south/"+brokenFile+".dcm", h.specimens[0].file[:150])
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
`, akintest.PhantomModel(t), folders))
	h.Run("import", filepath.Join(folders, config.Imported))
	for _, s := range h.specimens {
		h.Record(s.uid)
	}
	h.Await("south", "the broken file", func(s api.ArchiveStatus) bool { return s.Failed == 1 })
	return h
}
