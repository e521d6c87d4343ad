package access

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
)

func TestATableFindsImagesByTheirFilesOnlyWithTheGrantNames(t *testing.T) {
	a := serve(t, "")
	file := akintest.Encode(t, akintest.Phantom(0, 1))
	image := akintest.Call[api.Imported](a, "POST /import?name=Anna_Berg.dcm", file)
	without := mint(a, "without", "--role", "annotator")
	with := mint(a, "with", "--role", "annotator", "--grant", "names")

	route := below("POST /findings")
	byFile := []byte("file,grade\nAnna_Berg.dcm,1")
	byUID := []byte("sop_instance_uid,file,grade\n" + image.SOPInstanceUID + ",Anna_Berg.dcm,1")
	want(t, "by file without the grant", a.As(without, route, byFile), http.StatusForbidden)
	want(t, "by UID without the grant", a.As(without, route, byUID), http.StatusOK)
	want(t, "by file with the grant", a.As(with, route, byFile), http.StatusOK)
}

func TestACountInOneStudyIsInItsPatientsAuditLog(t *testing.T) {
	a := serve(t, "")
	image := importPhantom(t, a, 1)
	count := below("GET /counts?finding=grade&study=" + image.StudyInstanceUID)
	want(t, "the count", a.As(mint(a, "ward"), count, nil), http.StatusOK)

	log := akintest.Call[api.AuditLog](a, "GET /audit-log?caller=ward&patient="+image.Patient.ID, nil)
	if len(log.Entries) != 1 || log.Entries[0].Target != "by study" {
		t.Errorf("the patient's log is %s", asJSON(log))
	}
}

func TestADamagedCervigramIsAsAbsentAsAnyWithoutTheGrant(t *testing.T) {
	a := serve(t, "")
	photograph, _ := akintest.Cervigram(1)
	uid := akintest.Call[api.Imported](a, "POST /import", akintest.Encode(t, photograph)).SOPInstanceUID
	if err := os.RemoveAll(filepath.Join(a.Data(), record.WorkingCopyFolder)); err != nil {
		t.Fatal(err)
	}
	want(t, "the thumbnail", a.Try("GET /instances/"+uid+"/thumbnail", nil), http.StatusConflict)

	reader := mint(a, "ward")
	hidden := a.As(reader, below("GET /instances/"+uid), nil)
	absent := a.As(reader, below("GET /instances/1.2.3"), nil)
	if string(hidden.Body) != string(absent.Body) {
		t.Errorf("the cervigram gets %s, and an unknown UID %s", hidden.Body, absent.Body)
	}
}

func TestNoImportReplacesACervigramWithoutTheGrant(t *testing.T) {
	a := serve(t, "")
	photograph, _ := akintest.Cervigram(1)
	uid := akintest.Call[api.Imported](a, "POST /import", akintest.Encode(t, photograph)).SOPInstanceUID
	radiograph := akintest.Phantom(0, 1)
	radiograph.Set(tag.SOPInstanceUID, uid)

	admin := mint(a, "radiology", "--role", "admin")
	want(t, "the import", a.As(admin, below("POST /import"), akintest.Encode(t, radiograph)), http.StatusConflict)
	if kind := a.Record(uid).Kind; kind != string(record.Cervigram) {
		t.Errorf("the cervigram has become a %s", kind)
	}
}
