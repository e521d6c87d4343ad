package browser

import (
	"net/http"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/plugin/event"
)

func TestAnAdministratorSeesADestinationFailAndRetriesItsDelivery(t *testing.T) {
	t.Parallel()
	b := launch(t)
	engine := akintest.StartReceiver(t)
	engine.Stop()
	a := akintest.Serve(t, engine.Config("engine"))
	image := akintest.Phantom(0, 1)
	uid := akintest.UID(image)
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "first.dcm", akintest.Encode(t, image)))
	a.Run("correct", uid, chest)

	b.open(a.URL + "/#/admin")
	b.logIn(a.Token)
	b.see(`[aria-label="Destinations"] .badge`, "Failing")
	b.look("admin-destination-down")

	engine.AnswerWith(func(akintest.Event, http.Header) int { return http.StatusBadRequest })
	engine.Start()
	b.see(`[aria-label="Failures"] td`, "not sent to webhook/engine")
	b.look("admin-delivery-failed")

	engine.AnswerWith(nil)
	b.click("button", "Retry "+uid)
	engine.Await(uid, event.Corrected)
	b.see(`[aria-label="Failures"] p`, "Nothing has failed")
}
