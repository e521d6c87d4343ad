package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// clinic is an Akin with one cervigram, and a browser that two colposcopists share.
type clinic struct {
	*akintest.Akin
	b          *tab
	photograph api.Record
	// These are tokens.
	ann, beth string
}

// insecureHost is a name for the test's own Akin, which the browser does not trust as it trusts loopback.
const insecureHost = "akin.test"

// These lesions lie round an os at (384, 256).
var (
	atThree = []xy{{440, 200}, {500, 180}, {560, 210}, {580, 256}, {560, 300}, {500, 330}, {440, 310}}
	atNine  = []xy{{328, 200}, {268, 180}, {208, 210}, {188, 256}, {208, 300}, {268, 330}, {328, 310}}
	// cornersAtSix are clicked one by one.
	cornersAtSix = []xy{{384, 340}, {430, 420}, {338, 420}}
)

// TestNoStrokeIsLost shares one browser. Each part starts with Ann's unsaved lesion at 3 o'clock.
func TestNoStrokeIsLost(t *testing.T) {
	t.Parallel()
	resolver := "MAP " + insecureHost + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
	c := &clinic{
		b:    launch(t, chromedp.Flag("host-resolver-rules", resolver)),
		Akin: akintest.Serve(t, akintest.CervigramRule),
	}
	c.ann = strings.TrimSpace(c.Run("token", "create", "ann", "--role", "annotator", "--grant", "cervigrams"))
	c.beth = strings.TrimSpace(c.Run("token", "create", "beth", "--role", "admin", "--grant", "cervigrams"))
	c.b.open(c.URL)
	c.b.logIn(c.ann)
	c.b.see("h1", "Worklist")

	parts := []struct {
		name string
		test func(*testing.T)
		// rare marks a way of losing a drawing that is tested only with AKIN_SLOW.
		rare bool
	}{
		{name: "Back, a dropped file and a reload", test: c.testLeaving},
		{name: "log-out, with another user in between", test: c.testLoggingOut},
		{name: "a stroke and a Save after the session has ended", test: c.testEndedSession},
		{name: "another user logs in from another tab", test: c.testOtherLogin, rare: true},
		{name: "a reload of an upload", test: c.testUpload},
		{name: "an unclosed outline", test: c.testUnclosedOutline},
		{name: "a palm, Back's shortcut and a missing os", test: c.testStrayInput},
		{name: "a slow save", test: c.testSlowSave},
		{name: "Akin does not answer", test: c.testNoAnswer, rare: true},
		{name: "Akin refuses the draft", test: c.testRefusedDraft},
		{name: "two tabs", test: c.testTwoTabs, rare: true},
		{name: "undo and redo", test: c.testUndoAndRedo},
		{name: "a reader, and plain HTTP", test: c.testReader, rare: true},
	}
	for seed, part := range parts {
		passed := t.Run(part.name, func(t *testing.T) {
			if part.rare {
				testrig.Slow(t)
			}
			c.b.t = t
			c.openNewPhotograph(t, seed)
			c.b.drawFirstLesion()
			part.test(t)
		})
		c.b.t = t
		if !passed {
			return
		}
	}
}

func (c *clinic) openNewPhotograph(t *testing.T, seed int) {
	object, _ := akintest.Cervigram(seed)
	c.Run("import", testrig.WriteFile(t, t.TempDir(), "photograph.dcm", akintest.Encode(t, object)))
	c.photograph = c.Record(akintest.UID(object))
	c.b.goTo("/worklist")
	c.b.click(`[data-uid="`+c.photograph.SOPInstanceUID+`"] a`, "")
}

func (b *tab) back() {
	b.t.Helper()
	eval[bool](b, `history.back(); true`)
}

// mayCloseUnasked is JavaScript that tells whether the page would let itself be closed without a question.
const mayCloseUnasked = `dispatchEvent(new Event("beforeunload", {cancelable: true}))`

// reload waits until the browser has stored all that it keeps, and loads the page anew.
func (b *tab) reload() {
	b.t.Helper()
	b.until(mayCloseUnasked)
	eval[bool](b, `setTimeout(() => location.reload()); window.isOldPage = true`)
	b.until(`!window.isOldPage`)
}

func (b *tab) drawFirstLesion() {
	b.t.Helper()
	b.see(".canvas", "")
	b.drag(xy{384, 256})
	b.drag(atThree...)
	b.seeLesions(1)
}

func (b *tab) drawLesion(points ...xy) {
	b.t.Helper()
	b.click("button", "Lesion")
	b.drag(points...)
}

// seeLesions waits for the editor to show so many closed lesions.
func (b *tab) seeLesions(count int) {
	b.t.Helper()
	b.until(`all(".canvas").length && document.querySelectorAll(".canvas .lesion").length === %s`, count)
}

// endSession ends the session, of which the page learns only at the user's next action.
func (b *tab) endSession() {
	b.t.Helper()
	b.stopSessionChecks()
	eval[bool](b, `fetch("/api/v1/session", {method: "DELETE"}).then((response) => response.ok)`)
}

func (c *clinic) switchUser(token string) {
	c.b.t.Helper()
	c.b.click("button", "Log out")
	c.b.logIn(token)
}

// awaitDrafts waits until Akin has so many drafts of the photograph for a token's holder.
func (c *clinic) awaitDrafts(t *testing.T, token string, count int) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprint(count, " drafts"), func() bool {
		answer := c.As(token, "GET /api/v1/instances/"+c.photograph.SOPInstanceUID+"/drafts", nil)
		return answer.Status == http.StatusOK && len(akintest.Decode[api.Drafts](t, answer.Body).Drafts) == count
	})
}

// expectSaved checks how many regions the photograph's markings have in all.
func (c *clinic) expectSaved(t *testing.T, want int) {
	t.Helper()
	got := 0
	for _, m := range c.Record(c.photograph.SOPInstanceUID).Cervigram.Markings {
		got += len(m.Regions)
	}
	if got != want {
		t.Errorf("%d regions are saved, want %d", got, want)
	}
}

func (c *clinic) save() {
	c.b.t.Helper()
	c.b.click(".primary", "Save")
	c.b.until(`all("button", "Delete").length && !all(".draft-place").length`)
}

func (c *clinic) testLeaving(t *testing.T) {
	b := c.b
	b.back()
	b.see("h1", "Worklist")
	b.see(".worklist a", "not marked")
	b.goTo(caseRoute(c.photograph))
	b.seeLesions(1)

	b.drawLesion(atNine...)
	b.drop("letter.txt", []byte("Dear colleague"))
	b.back()
	b.seeLesions(2)
	b.reload()
	b.seeLesions(2)
	b.see(".regions li", "at 9 o'clock")
	b.see(".draft-place", "Kept as a draft, which")
	b.look("cervigram-draft")

	found := akintest.Call[api.Results](c.Akin, "POST /search", akintest.JSON(t, api.Parcel{Words: "acetowhite"}))
	if len(found.Results) > 0 {
		t.Error("a search finds a draft")
	}
	c.expectSaved(t, 0)
	c.save()
	c.expectSaved(t, 2)
	c.awaitDrafts(t, c.ann, 0)
}

func (c *clinic) testLoggingOut(t *testing.T) {
	c.switchUser(c.beth)
	c.b.see(".caller", "beth")
	c.b.seeLesions(0)
	c.awaitDrafts(t, c.beth, 0)
	c.switchUser(c.ann)
	c.b.seeLesions(1)
}

func (c *clinic) testEndedSession(t *testing.T) {
	b := c.b
	b.settle()
	c.awaitDrafts(t, c.ann, 1)
	b.endSession()
	b.drawLesion(atNine...)
	b.see(".login", "session has ended")
	// A login through an OIDC provider loads the page anew.
	b.reload()
	const storedTexts = `caches.open("akin-vault").then((cache) => cache.matchAll())
		.then((responses) => Promise.all(responses.map((response) => response.text())))`
	stored := eval[[]string](b, storedTexts)
	if len(stored) == 0 || strings.Contains(fmt.Sprint(stored), "polygon") {
		t.Errorf("the browser keeps %q", stored)
	}
	b.logIn(c.beth)
	b.seeLesions(0)
	c.switchUser(c.ann)
	b.seeLesions(2)
	b.see(".draft-place", "Kept as a draft, which")
	c.awaitDrafts(t, c.ann, 1)

	b.settle()
	b.endSession()
	b.click(".primary", "Save")
	b.logIn(c.ann)
	b.seeLesions(2)
	c.save()
	c.expectSaved(t, 2)
}

func (c *clinic) testOtherLogin(t *testing.T) {
	b := c.b
	b.stopSessionChecks()
	const logIn = `fetch("/api/v1/session", {
		method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({token: %s}),
	}).then((response) => response.ok)`
	eval[bool](b, logIn, c.beth)
	b.drawLesion(atNine...)
	b.see(".draft-place", "in this browser")
	c.awaitDrafts(t, c.beth, 0)
	b.back()
	b.see("h1", "Worklist")
	b.goTo(caseRoute(c.photograph))
	b.seeLesions(0)
	c.switchUser(c.ann)
	b.seeLesions(2)
}

func (c *clinic) testUpload(t *testing.T) {
	b := c.b
	pixels, _ := cervix.New(99)
	file := akintest.PNG(t, pixels)
	b.drop("cervix.png", file)
	b.drawFirstLesion()
	b.reload()
	b.see("h1", "cervix.png")
	b.seeLesions(1)

	b.drop("letter.txt", []byte("Dear colleague"))
	b.back()
	b.seeLesions(1)
	c.switchUser(c.beth)
	b.see(".dropzone", "")
	b.drop("cervix.png", file)
	b.seeLesions(0)
	c.switchUser(c.ann)
	b.see(".dropzone", "")
	b.drop("renamed.png", file)
	b.seeLesions(1)
	b.reload()
	b.see("h1", "renamed.png")
	b.seeLesions(1)
}

func (c *clinic) testUnclosedOutline(t *testing.T) {
	b := c.b
	b.drawLesion(cornersAtSix[0])
	b.drag(cornersAtSix[1])
	b.click(".primary", "Save")
	b.see("#toast", "an outline is still open")
	c.expectSaved(t, 0)

	b.reload()
	b.see(".canvas .trail", "")
	b.drag(cornersAtSix[2])
	c.save()
	b.see(".regions li", "at 6 o'clock")
	c.expectSaved(t, 2)
}

func (c *clinic) testStrayInput(t *testing.T) {
	b := c.b
	b.click("button", "Revert")
	b.click("button", "Lesion")
	const palmAt = 3
	corners := b.onPhotograph(atNine...)
	b.mouse(chromedp.MousePressed, corners[0])
	for n, corner := range corners {
		b.mouse(chromedp.MouseMoved, corner)
		if n == palmAt {
			palm := b.onPhotograph(atThree...)
			b.dragFinger(palm[0], palm[1])
		}
	}
	b.mouse(chromedp.MouseReleased, corners[len(corners)-1])
	b.seeLesions(1)
	if got := eval[int](b, `all(".canvas .lesion")[0].getAttribute("d").split("L").length`); got != len(atNine) {
		t.Errorf("the lesion has %d corners, want %d", got, len(atNine))
	}
	b.see(".marking", "Place the os before you save")
	b.until(`all(".canvas")[0]
		.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft", altKey: true, cancelable: true}))`)
}

func (c *clinic) testSlowSave(t *testing.T) {
	b := c.b
	b.holdRequests("POST", "/markings")
	b.click(".primary", "Save")
	b.see(".badge", "Saving")
	// This loop goes on past its start, and so crosses itself.
	b.drawLesion(append(atNine, xy{320, 230}, xy{335, 180}, xy{280, 170})...)
	b.seeLesions(2)
	b.releaseRequests()
	b.see("#toast", "but not what you have drawn since")
	c.expectSaved(t, 1)

	b.reload()
	b.seeLesions(2)
	c.save()
	c.expectSaved(t, 2)
}

func (c *clinic) testNoAnswer(t *testing.T) {
	b := c.b
	b.see(".draft-place", "Kept as a draft, which")
	b.holdRequests("POST", "/drafts")
	b.drawLesion(atNine...)
	b.failRequests()
	b.see(".draft-place", "in this browser")
	b.see(".draft-refusal", "Akin does not answer")
	b.reload()
	b.seeLesions(2)
	b.see(".draft-place", "Kept as a draft, which")
	c.awaitDrafts(t, c.ann, 1)
}

func (c *clinic) testRefusedDraft(t *testing.T) {
	b := c.b
	b.see(".draft-place", "Kept as a draft, which")
	b.click("button", "Revert")
	c.awaitDrafts(t, c.ann, 0)

	// Ann's other windows use up all the drafts that she may have.
	const mostDrafts = 20
	for n := range mostDrafts {
		draft := &api.Draft{ID: fmt.Sprint("other-", n), OpenOutline: [][2]float64{{10, 20}}, Tool: "lesion"}
		change := akintest.JSON(t, api.DraftChange{Draft: draft})
		c.As(c.ann, "POST /api/v1/instances/"+c.photograph.SOPInstanceUID+"/drafts", change)
	}
	c.awaitDrafts(t, c.ann, mostDrafts)
	b.click("button", "Undo")
	b.seeLesions(1)
	b.see(".draft-place", "in this browser")
	b.see(".draft-refusal", "at most 20 drafts")
	b.look("cervigram-draft-refused")
	b.reload()
	b.seeLesions(1)
	b.see(".draft-refusal", "at most 20 drafts")

	// She discards another draft, as advised. The refused one must not hold that up, and then takes its place.
	b.click("button", "Open that draft")
	b.seeLesions(0)
	b.until(`!all(".draft-refusal").length`)
	b.click("button", "Revert")
	testrig.Eventually(t, "Akin to keep the refused draft", func() bool {
		answer := c.As(c.ann, "GET /api/v1/instances/"+c.photograph.SOPInstanceUID+"/drafts", nil)
		newest := akintest.Decode[api.Drafts](t, answer.Body).Drafts[0]
		return len(newest.Outlines.Regions) == 1
	})
}

func (c *clinic) testTwoTabs(t *testing.T) {
	first := c.b
	first.see(".draft-place", "Kept as a draft, which")
	second := attach(t, first.ctx)
	second.open(c.URL + "/#" + caseRoute(c.photograph))
	second.seeLesions(1)
	second.drawLesion(atNine...)
	second.see(".draft-place", "Kept as a draft, which")
	first.set(`[aria-label="Type of region 1"]`, "polyp")
	c.awaitDrafts(t, c.ann, 2)
	c.save()
	c.awaitDrafts(t, c.ann, 1)

	// The other draft began before that save, so it must not replace it unseen.
	second.reload()
	second.seeLesions(2)
	second.click(".primary", "Save")
	second.see(".conflict", "polyp")
	second.click("button", "Take theirs")
	second.seeLesions(1)
	second.click("button", "Undo")
	second.seeLesions(2)

	second.see(".draft-place", "Kept as a draft, which")
	first.set(`[aria-label="Type of region 1"]`, "cyst")
	c.awaitDrafts(t, c.ann, 2)
	second.reload()
	second.seeLesions(1)
	second.click("button", "Open that draft")
	second.seeLesions(2)
}

func (c *clinic) testReader(t *testing.T) {
	b := c.b
	reader := strings.TrimSpace(c.Run("token", "create", "carla", "--role", "reader", "--grant", "cervigrams"))
	c.switchUser(reader)
	b.drawFirstLesion()
	b.reload()
	b.seeLesions(1)

	b.open(strings.Replace(c.URL, "127.0.0.1", insecureHost, 1) + "/#" + caseRoute(c.photograph))
	b.logIn(reader)
	b.drawFirstLesion()
	b.see(".draft-place", "until this page is reloaded")
	if eval[bool](b, mayCloseUnasked) {
		t.Error("the page would close unasked, with a drawing that it cannot store")
	}
	c.switchUser(c.beth)
	b.seeLesions(0)
	c.switchUser(reader)
	b.seeLesions(1)
	b.click("button", "Revert")
	b.until(mayCloseUnasked)
}

func (c *clinic) testUndoAndRedo(t *testing.T) {
	b := c.b
	const drawing = `JSON.stringify([...document.querySelectorAll(".canvas :is(.outlines path, .trail)")]
		.map((path) => path.matches(".trail") ? path.getAttribute("d").split("L").length : path.getAttribute("d")))`
	states := []string{eval[string](b, drawing)}
	step := func(do func()) {
		t.Helper()
		do()
		b.until(drawing+` !== %s`, states[len(states)-1])
		states = append(states, eval[string](b, drawing))
	}
	step(func() { b.drawLesion(cornersAtSix[0]) })
	step(func() { b.drag(cornersAtSix[1]) })
	step(func() { b.press(kb.Escape) })
	step(func() { b.click("button", "Remove region 1") })
	step(func() {
		b.click("button", "Propose")
		b.click("button", "Accept")
	})
	c.save()
	step(func() {
		b.click("button", "Delete")
		b.click(".primary", "Delete")
		b.until(`!document.querySelector("dialog")`)
	})
	step(func() { b.drag(xy{384, 256}) })
	step(func() { b.click("button", "Revert") })

	// No control has the focus now, since the last one pressed is gone.
	for n := len(states) - 2; n >= 0; n-- {
		b.press("z", chromedp.ModifierCtrl)
		b.until(drawing+` === %s`, states[n])
	}
	for _, state := range states[1:] {
		b.click("button", "Redo")
		b.until(drawing+` === %s`, state)
	}
	c.awaitDrafts(t, c.ann, 0)
}
