package pacstest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
)

// gatewayScript speaks DIMSE with pynetdicom, and asks the routes below what to answer.
//
//go:embed gateway.py
var gatewayScript string

// StartDIMSE opens a DICOM port for the archive, and returns the lines of Akin's configuration that reach it.
func (a *Archive) StartDIMSE() (settings string) {
	a.t.Helper()
	python := testrig.Python(a.t, "pynetdicom")
	port := testrig.FreePort(a.t)
	testrig.Start(a.t, nil, python, "-c", gatewayScript, fmt.Sprint(port), a.server.Listener.Addr().String())
	testrig.AwaitPort(a.t, fmt.Sprint("127.0.0.1:", port))
	return fmt.Sprintf("kind = 'dimse'\nurl = 'dicom://127.0.0.1:%d'\nae_title = 'PACS'\n", port)
}

func (a *Archive) addGatewayRoutes(mux *http.ServeMux) {
	mux.HandleFunc("POST /gateway/find", a.gatewayFind)
	mux.HandleFunc("POST /gateway/store", func(w http.ResponseWriter, r *http.Request) {
		file, _ := io.ReadAll(r.Body) // A file that is cut short is refused like any malformed one.
		_, status := a.store(file)
		fmt.Fprint(w, uint16(status))
	})
	mux.HandleFunc("POST /gateway/file/{instance}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(a.file(r.PathValue("instance")))
	})
}

// gatewayFind takes the identifier of a C-FIND in the JSON model, and answers with the matches and the final status.
func (a *Archive) gatewayFind(w http.ResponseWriter, r *http.Request) {
	var identifier dicomweb.Attributes
	if err := json.NewDecoder(r.Body).Decode(&identifier); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	q := query{level: dimse.Level(identifier.Text(tag.QueryRetrieveLevel)), matching: map[tag.Tag]string{}}
	for name := range identifier {
		key, _ := parseTag(name) // The script writes only valid tags.
		switch value := identifier.Text(key); {
		case key == tag.QueryRetrieveLevel || key == tag.SpecificCharacterSet:
		case value == "":
			q.returned = append(q.returned, key)
		default:
			q.matching[key] = value
		}
	}

	matches, allowed := a.search(q, 0, 0)
	status := dimse.Success
	if !allowed {
		// C-FIND calls this status "unable to process".
		status = dimse.CannotUnderstand
	}
	writeJSON(w, http.StatusOK, map[string]any{"matches": inJSONModel(matches), "status": status})
}
