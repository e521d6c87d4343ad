package browser

import (
	"os"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func (h *hospital) testAdministration(t *testing.T) {
	b := h.visit(t, h.Token, "/admin")
	b.until(`all(".plot .curve").length && all(".plot circle").length`)
	b.click("button", "Train now")
	b.see("td", "Version 2")
	b.settle()
	// The second model need not be better than the first, so it may not have been promoted.
	if h.Status().Model != "site-2" {
		b.click("button", "Use: version 2")
		b.click(".primary", "Use")
	}
	b.click("button", "Roll back: version 1")
	b.look("admin-rollback")
	b.click(".primary", "Roll back")
	b.see("button", "Use: version 2")
	if model := h.Status().Model; model != "site-1" {
		t.Errorf("after the rollback the model is %s", model)
	}
	b.look("admin")

	cut := akintest.Phantom(0, 1)
	cut.Set(tag.PixelData, make([]byte, 16))
	id := h.pacs.Store(akintest.Encode(t, cut))
	b.see(`[aria-label="Failures"] td`, "cut short")
	b.click("button", "Backfill main")
	b.look("admin-backfill")
	b.set(`[name="from"]`, "2024-03-01")
	b.click(".primary", "Start")
	h.Await("main", "the backfill", func(s api.ArchiveStatus) bool {
		return s.Backfill != nil && s.Backfill.From == "20240301" && s.Backfill.Done
	})
	b.see(".archive", "Backfill done")

	h.pacs.Stop(os.Kill)
	b.see(".badge", "Failing")
	b.look("admin-failing")
	h.pacs.Start()
	h.pacs.Do("DELETE", "/instances/"+id, nil, nil)
	b.click("button", "Retry "+akintest.UID(cut))
	b.see("#toast", "Tried 1 failure again")
	b.until(`!all("td", "cut short").length`)
}

func TestAnEmptyInstallationSaysWhatToDoAndNoticesItsFirstImage(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, "")
	link := akintest.Call[api.LoginLink](a, "POST /login/links", nil).URL
	b.open(link)
	b.see(".steps", "akin import")
	if address := eval[string](b, `location.href`); address != a.URL+"/#/worklist" {
		t.Errorf("the link's code stays in the address %s", address)
	}
	b.look("worklist-empty")
	b.click("a", "Administration")
	b.see(`[aria-label="Model"] p`, "")
	b.look("admin-empty")

	first := akintest.Phantom(0, 1)
	b.goTo("/case/" + akintest.UID(first))
	b.see(".empty", "Akin does not have this image")
	b.look("case-missing")
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "first.dcm", akintest.Encode(t, first)))
	b.see(".empty", "No similar cases")
	b.look("case-alone")

	b.click("button", "Log out")
	b.see(".login", "")
	b.look("login")
	b.open(link)
	b.see(".login", "has been used")
	b.logIn("wrong")
	b.see(`[role="alert"]`, "does not know this token")
	b.look("login-failing")
	b.logIn(a.Token)
	b.see(".worklist", "Not tagged")

	otherToken := strings.TrimSpace(a.Run("token", "create", "other"))
	otherLink := akintest.Decode[api.LoginLink](t, a.As(otherToken, "POST /api/v1/login/links", nil).Body)
	b.open(otherLink.URL)
	b.until(`document.querySelector("dialog[open]") && document.querySelector(".caller").textContent === "administrator"`)
	b.look("login-link")
	b.click("button", "Use the link")
	b.see(".caller", "other")
	b.see(".worklist", "Not tagged")

	a.Stop()
	b.click(".worklist a", "")
	b.see(`[role="alert"]`, "Akin does not answer")
	b.look("unreachable")
}
