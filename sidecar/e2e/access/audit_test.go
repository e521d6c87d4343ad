package access

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// auditLog returns the caller, operation and status of each entry, oldest first.
func auditLog(t *testing.T, a *akintest.Akin, flags ...string) (lines []string) {
	t.Helper()
	log := akintest.RunJSON[api.AuditLog](a, append([]string{"audit-log"}, flags...)...)
	for _, e := range slices.Backward(log.Entries) {
		lines = append(lines, fmt.Sprint(e.Caller, " ", e.Operation, " ", e.Status))
	}
	return lines
}

// database opens Akin's database directly, and returns a function that executes SQL in it.
func database(t *testing.T, a *akintest.Akin) (exec func(statement string)) {
	db, err := sql.Open("sqlite", filepath.Join(a.Data(), "akin.db")+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return func(statement string) {
		t.Helper()
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
}

var correction = asJSON(api.Correction{Code: fmt.Sprint(phantom.Kinds[1].Code)})

func TestAPatientsLogMissesNothingUpToAnOrderlyStop(t *testing.T) {
	a := serve(t, "")
	ada := mint(a, "ada")
	image, other := importPhantom(t, a, 1), importPhantom(t, a, 2)
	path := "/instances/" + image.SOPInstanceUID
	a.As(ada, below("GET "+path+"/thumbnail"), nil)
	a.As(ada, below("PUT "+path+"/correction"), correction)
	a.Try("PUT "+path+"/correction", correction)
	a.As(ada, below("GET /instances/"+other.SOPInstanceUID), nil)
	a.As(ada, below("GET /instances/"+other.SOPInstanceUID+"/similar"), nil)
	a.Stop()

	wanted := []string{
		"administrator import 200",
		"ada get-thumbnail 200",
		"ada correct 403",
		"administrator correct 200",
		"ada similar 200",
	}
	if got := auditLog(t, a, "--patient", image.Patient.ID); !slices.Equal(got, wanted) {
		t.Errorf("the patient's log is %q", got)
	}
	tomorrow := time.Now().AddDate(0, 0, 1).Format(time.DateOnly)
	for flags, n := range map[string]int{
		"":                    4,
		"--limit 3":           3,
		"--from " + tomorrow:  0,
		"--until " + tomorrow: 4,
		"--issuer elsewhere":  0,
	} {
		if got := auditLog(t, a, strings.Fields("--caller ada "+flags)...); len(got) != n {
			t.Errorf("with %s the log is %q", flags, got)
		}
	}
}

func TestNothingChangesWhileTheLogCannotBeWrittenAndNoLookIsLost(t *testing.T) {
	a := serve(t, "")
	image := importPhantom(t, a, 1)
	exec := database(t, a)
	exec(`CREATE TRIGGER full BEFORE INSERT ON audit_entries BEGIN SELECT RAISE(ABORT, 'disk full'); END`)
	want(t, "a change", a.Try("PUT /instances/"+image.SOPInstanceUID+"/correction", correction), 503)
	if record := akintest.Call[api.Record](a, "GET /instances/"+image.SOPInstanceUID, nil); record.Code != "" {
		t.Errorf("the image was corrected to %s", record.Code)
	}
	exec(`DROP TRIGGER full`)
	wanted := []string{"administrator import 200", "administrator correct 503", "administrator get-instance 200"}
	if got := auditLog(t, a, "--patient", image.Patient.ID); !slices.Equal(got, wanted) {
		t.Errorf("the log is %q", got)
	}
}

func TestOnlyEntriesOlderThanTheRetentionGo(t *testing.T) {
	a := serve(t, "audit_days = 30")
	importPhantom(t, a, 1)
	importPhantom(t, a, 2)
	a.Stop()
	// Make the first entry 31 days old, and the second 29.
	exec := database(t, a)
	exec(`UPDATE audit_entries SET at = at - (33 - 2 * id) * 86400000`)
	a.Start()
	testrig.Eventually(t, "the older entry to go", func() bool {
		return len(auditLog(t, a, "--caller", "administrator")) == 1
	})
}
