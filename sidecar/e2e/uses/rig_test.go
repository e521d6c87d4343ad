package uses

import (
	"fmt"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// radiograph returns a phantom whose header says that it is a chest. Each seed gives other pixels.
func radiograph(seed int, patient, date string) dicomio.Dataset {
	ds := akintest.Phantom(0, seed)
	ds.Set(tag.PatientID, patient)
	ds.Set(tag.StudyDate, date)
	return ds
}

// serveFolders starts Akin with some settings and with archives of one issuer, and waits until it has their images.
func serveFolders(t *testing.T, settings string, archives map[string][]dicomio.Dataset) *akintest.Akin {
	for name, images := range archives {
		folder := t.TempDir()
		for _, ds := range images {
			testrig.WriteFile(t, folder, akintest.UID(ds), akintest.Encode(t, ds))
		}
		settings += fmt.Sprintf("\n[archives.%s]\nkind = 'folder'\nissuer = 'Hospital'\npath = %q\n", name, folder)
	}
	a := akintest.Serve(t, settings)
	for name, images := range archives {
		a.Settle(name, len(images))
	}
	return a
}

func newToken(a *akintest.Akin, name string, flags ...string) string {
	return strings.TrimSpace(a.Run(append([]string{"token", "create", name}, flags...)...))
}

// auditEntries returns a caller's entries for an operation, newest first.
func auditEntries(a *akintest.Akin, caller, operation string) (entries []*api.AuditEntry) {
	for _, entry := range akintest.Call[api.AuditLog](a, "GET /audit-log?limit=500&caller="+caller, nil).Entries {
		if entry.Operation == operation {
			entries = append(entries, entry)
		}
	}
	return entries
}
