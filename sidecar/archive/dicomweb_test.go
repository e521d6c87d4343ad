package archive

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

func TestAnAnswerAboutOtherInstancesIsNoDenial(t *testing.T) {
	// This archive ignores the UID in a search, and cuts its answer short after the first instance.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "instances":
			fmt.Fprint(w, `[{"00080018": {"Value": ["3.1"]}}]`)
		case "3.2":
			w.Header().Set("Content-Type", "application/dicom")
			fmt.Fprint(w, "object")
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	a := newDICOMwebArchive(&config.Archive{DICOMwebURL: server.URL})

	for uid, want := range map[string]bool{"3.1": true, "3.2": true, "3.3": false} {
		instance := event.Instance{StudyInstanceUID: "1", SeriesInstanceUID: "2", SOPInstanceUID: uid}
		if held, err := a.Holds(t.Context(), instance); held != want || err != nil {
			t.Errorf("%s: held is %t, %v", uid, held, err)
		}
	}
}
