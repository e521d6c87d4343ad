package forget

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store/ledger"
)

// history is a stopped installation that has forgotten a patient and ended two secrets since its backup.
type history struct {
	*testing.T
	original *akintest.Akin
	settings string
	backup   string
	image    dicomio.Dataset
	// These are the secrets of three tokens, and the code of a login link, as the backup has them.
	kept, revoked, renewed, link string
}

func newHistory(t *testing.T) *history {
	pacs := testrig.StartOrthanc(t, nil)
	h := &history{T: t, settings: orthancArchive(pacs.URL), image: patientsImage(1)}
	a := akintest.Serve(t, h.settings)
	h.original = a
	pacs.Store(akintest.Encode(t, h.image))
	pacs.Store(akintest.Encode(t, akintest.Phantom(1, 2)))
	a.Settle("main", 2)
	a.Run("correct", akintest.UID(h.image), "1113-110-500-000")
	createToken := func(name string) string { return strings.TrimSpace(a.Run("token", "create", name, "--role", "admin")) }
	h.kept = createToken("kept")
	h.revoked = createToken("revoked")
	h.renewed = createToken("renewed")
	h.link = akintest.Decode[api.LoginLink](t, a.As(h.kept, "POST /api/v1/login/links", nil).Body).Code

	h.backup = filepath.Join(t.TempDir(), "backup.tar")
	a.Run("backup", h.backup)
	a.Run("forget", patientID, "--yes")
	a.Run("token", "renew", "revoked")
	a.Run("token", "revoke", "revoked")
	a.Run("token", "renew", "renewed")
	a.Stop()
	return h
}

// moveLedger moves the original's ledger into a folder, and returns its path there.
func (h *history) moveLedger(folder string) string {
	path := filepath.Join(folder, ledger.FileName)
	must(h.T, os.MkdirAll(folder, 0o700))
	must(h.T, os.Rename(filepath.Join(h.original.Data(), ledger.FileName), path))
	return path
}

func (h *history) expectStatus(what string, answer akintest.Answer, want int) {
	h.Helper()
	if answer.Status != want {
		h.Errorf("%s: got %d %s, want %d", what, answer.Status, answer.Body, want)
	}
}

func (h *history) logIn(a *akintest.Akin, login api.Login) akintest.Answer {
	return a.As("", "POST /api/v1/session", akintest.JSON(h, login), "Content-Type", "application/json")
}

func (h *history) expectNothingRevived(a *akintest.Akin) {
	h.Helper()
	if files := filesNamingPatient(h.T, a); files != nil {
		h.Errorf("the patient is named in %q", files)
	}
	a.Run("backfill", "main")
	a.Start()
	if a.Settle("main", 1); isIndexed(a, h.image) {
		h.Error("the patient is back")
	}
	h.expectStatus("the token that was kept", a.As(h.kept, "GET /api/v1/status", nil), http.StatusOK)
	h.expectStatus("the revoked token", a.As(h.revoked, "GET /api/v1/status", nil), http.StatusUnauthorized)
	h.expectStatus("the replaced secret", a.As(h.renewed, "GET /api/v1/status", nil), http.StatusUnauthorized)
	h.expectStatus("the login link", h.logIn(a, api.Login{Link: h.link}), http.StatusUnauthorized)
	a.Run("token", "renew", "renewed")
}

func TestARestoreAppliesTheLedgerWhereverItFindsIt(t *testing.T) {
	for _, place := range []string{"where it was", "in the target", "by the flag"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			h := newHistory(t)
			restored := akintest.Install(t, h.settings)
			command := []string{"restore", h.backup}
			switch place {
			case "in the target":
				h.moveLedger(restored.Data())
			case "by the flag":
				command = append(command, "--ledger", h.moveLedger(t.TempDir()))
			}
			restored.Run(command...)
			h.expectNothingRevived(restored)
		})
	}
}

func TestWithoutTheLedgerOnlyTheAdministratorGetsInUntilTheyConfirm(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	// The ledger that the original starts in place of the lost one must not count.
	h.moveLedger(t.TempDir())
	h.original.Run("status")
	a := akintest.Install(t, h.settings)
	expectFailure(t, a.Command("restore", h.backup, "--ledger", h.backup+".absent"), "is no ledger")
	a.Run("restore", h.backup)
	a.Start()

	refused := a.As(h.revoked, "POST /api/v1/restore/confirmation", nil)
	h.expectStatus("a named token", refused, http.StatusForbidden)
	h.expectStatus("a login", h.logIn(a, api.Login{Token: h.kept}), http.StatusForbidden)
	h.expectStatus("the administrator", a.Try("GET /status", nil), http.StatusOK)
	for _, message := range []string{string(refused.Body), a.Run("status")} {
		if !strings.Contains(message, "akin restore confirm") {
			t.Errorf("this does not say what to do: %s", message)
		}
	}

	a.Run("forget", patientID, "--yes")
	a.Run("token", "revoke", "revoked")
	a.Run("token", "renew", "renewed")
	a.Run("restore", "confirm")
	h.expectStatus("after the confirmation", a.As(h.kept, "GET /api/v1/status", nil), http.StatusOK)
	a.Stop()
	h.expectNothingRevived(a)
}

func TestALedgerThatHasGrownElsewhereIsNotTakenForWhole(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	restore := func() (a *akintest.Akin, locked bool) {
		a = akintest.Install(t, h.settings)
		a.Run("restore", h.backup)
		return a, akintest.RunJSON[api.Status](a, "status").Restore != ""
	}
	first, _ := restore()
	if _, locked := restore(); locked {
		t.Error("a second restore is locked, though the first has erased nothing")
	}
	first.Run("token", "revoke", "kept")
	if _, locked := restore(); !locked {
		t.Error("a restore lets in a token that an earlier restored installation has revoked")
	}
}

func TestARestoreRemovesAModelThatLearntFromAForgottenPatient(t *testing.T) {
	t.Parallel()
	const settings = "[learning]\nmin_images = 20\nautomatic = false\n"
	dir := t.TempDir()
	for n := range 29 {
		img := akintest.Phantom(n%3, n)
		testrig.WriteFile(t, dir, akintest.UID(img)+".dcm", akintest.Encode(t, img))
	}
	testrig.WriteFile(t, dir, "patient.dcm", akintest.Encode(t, patientsImage(100)))
	original := akintest.Install(t, settings)
	original.Run("import", dir)
	original.Run("model", "train")
	backup := filepath.Join(t.TempDir(), "backup.tar")
	original.Run("backup", backup)
	original.Run("forget", patientID, "--yes")

	restored := akintest.Install(t, settings)
	restored.Run("restore", backup)
	if files, _ := os.ReadDir(filepath.Join(restored.Data(), record.ModelFolder)); len(files) != 0 {
		t.Errorf("the model files %v are back", files)
	}
}
