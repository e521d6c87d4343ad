package browser

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/store"
)

const (
	oidcButton   = "Log in with your hospital account"
	windowButton = "Log in through a window"
	notInViewer  = "not the image in the viewer"
	backToViewer = "Back to the viewer’s image"
)

// hasSession is JavaScript that tells whether Akin takes the browser for logged in.
const hasSession = `fetch("/api/v1/session").then((answer) => answer.json()).then(({caller}) => Boolean(caller))`

// TestAcrossSites shares one installation and one browser.
func TestAcrossSites(t *testing.T) {
	t.Parallel()
	browser := launch(t, acrossSites...)
	inView, other := twoPatients()
	s := startSites(t, smallViewer(), inView, other)
	s.run(t, browser, "the panel says when it leaves the viewer's image, and leads back", s.testGoToCase)
	s.run(t, browser, "a log-out in the panel ends the window's session and clears its tabs", s.testLogOutInPanel)
	s.run(t, browser, "the panel says that Akin is down, and recovers", s.testOutage)
	s.run(t, browser, "a log-out while Akin is down clears the screen, and is finished later", s.testLogOutInOutage)
	s.run(t, browser, "a slow answer opens no dialog over the next patient", s.testSlowDialogs)

	t.Run("slow", func(t *testing.T) {
		testrig.Slow(t)
		s.run(t, browser, "a panel that is not told the viewer's image stays on it", s.testGoToCaseInOtherViewer)
		s.run(t, browser, "a log-out clears a second tab at once", s.testSecondTab)
		s.run(t, browser, "a log-out in a tab ends the panel's session", s.testLogOutInTab)
	})
	t.Run("with a provider", func(t *testing.T) {
		testrig.Slow(t)
		s.addProvider(t)
		s.run(t, browser, "its login outlasts an expiry, but not a log-out", s.testProviderInPage)
		s.run(t, browser, "its login works in the panel", func(b *tab) { s.testProviderInPanel(b, s.openPanel(b)) })
	})
}

// run runs a part of a test in a new tab, without cookies.
func (s *separateSites) run(t *testing.T, browser *tab, name string, test func(*tab)) {
	t.Run(name, func(t *testing.T) {
		s.outage.Store(nil)
		b := attach(t, browser.ctx)
		must(chromedp.Call(b.ctx, network.ClearBrowserCookies, cdp.Empty{}))
		test(b)
	})
}

func TestOHIFOnAnotherSiteLogsInAtTheProvider(t *testing.T) {
	t.Parallel()
	testrig.Slow(t)
	testrig.OHIF(t)
	b := launchWithWebGL(t, acrossSites...)
	h := &hospital{pacs: testrig.StartOrthanc(t, nil)}
	h.viewer = serveViewer(t, h.pacs)
	inView, other := twoPatients()
	h.store(t, inView)
	s := startSites(t, h.viewer.Config.Handler, inView, other)
	s.addProvider(t)
	h.Akin = s.Akin
	h.addScript(s.pageURL, "imported")

	b.open(s.viewerURL + "/viewer?StudyInstanceUIDs=" + s.inView.StudyInstanceUID)
	b.see(".cornerstone-canvas", "")
	b.click(`[data-cy="AkinSimilarCases"] button, button[data-cy="AkinSimilarCases"]`, "")
	panel := b.inFrameOfOtherSite(s.pageURL)
	s.testProviderInPanel(b, panel)

	s.goToOtherCase(panel)
	panel.see(".notice", notInViewer)
	b.picture("ohif-other-case")
	panel.click("button", backToViewer)
	panel.see("h1", s.inView.Patient.ID)
}

// openPanel opens the small viewer, and returns its panel.
func (s *separateSites) openPanel(b *tab) *tab {
	b.open(s.smallViewerURL())
	b.click("button", "Similar cases")
	return b.inFrameOfOtherSite(s.pageURL)
}

// openCase opens the image inView in Akin's own page.
func (s *separateSites) openCase(b *tab) {
	b.open(s.pageURL + "/#" + caseRoute(s.inView))
}

func (s *separateSites) goToOtherCase(panel *tab) {
	panel.click(`[data-uid="`+s.other.SOPInstanceUID+`"] .card`, "")
	panel.see("figcaption", "This image")
	panel.click("a", "Go to case")
}

// expireSessions lets the lifetime of every session pass.
func (s *separateSites) expireSessions(t *testing.T) {
	db := must(sql.Open("sqlite", filepath.Join(s.Data(), store.FileName)+"?_pragma=busy_timeout(30000)"))
	defer db.Close()
	must(db.ExecContext(t.Context(), `UPDATE logins SET expires_at = expires_at - 24 * 60 * 60 * 1000`))
}

// seeSessionEnd waits for the login form to take a patient's place, without the user's doing.
func (s *separateSites) seeSessionEnd(b *tab) {
	b.t.Helper()
	b.see(".login", "session has ended")
	b.until(`!document.body.textContent.includes(%s)`, s.inView.Patient.ID)
}

func (s *separateSites) testGoToCase(b *tab) {
	const ownPicture = `all(".own > .stage").length`
	panel := s.openPanel(b)
	panel.logIn(s.Token)
	s.goToOtherCase(panel)
	panel.see(".head", s.other.Patient.ID)
	panel.see(".notice", notInViewer)
	panel.until(ownPicture)
	b.picture("panel-other-case")
	panel.checkAccessibility("panel-other-case")

	panel.click(".card", "")
	panel.see("figcaption", notInViewer)
	panel.until(`!all("figcaption", "This image").length`)
	b.picture("panel-other-case-compare")
	panel.click("button", "Close")
	panel.click("button", backToViewer)
	panel.see(".head", s.inView.Patient.ID)
	panel.until(`!all(".notice", %s).length && !`+ownPicture, notInViewer)

	// The notice also goes if the viewer moves to the case that the panel shows.
	s.goToOtherCase(panel)
	panel.see(".notice", notInViewer)
	eval[string](b, `window.uidInView = %s`, s.other.SOPInstanceUID)
	panel.until(`!all(".notice", %s).length`, notInViewer)
	panel.see(".head", s.other.Patient.ID)
}

// testGoToCaseInOtherViewer announces the viewer as the script of the first release does, without its image.
func (s *separateSites) testGoToCaseInOtherViewer(b *tab) {
	b.open(s.smallViewerURL())
	b.see("button", "Similar cases")
	eval[bool](b, `const frame = document.createElement("iframe");
		frame.src = %s;
		frame.onload = () => frame.contentWindow.postMessage({type: "akin:viewer", archive: "imported"}, "*");
		document.body.append(frame);
		true`, s.pageURL+"/#"+caseRoute(s.inView))
	panel := b.inFrameOfOtherSite(s.pageURL)
	panel.logIn(s.Token)
	s.goToOtherCase(panel)
	b.opened("/#/case/" + s.other.SOPInstanceUID)
	panel.until(`location.hash.includes(%s)`, s.inView.SOPInstanceUID)
}

// logInThroughWindow logs a new panel in, and opens a second tab, which has the window's session.
func (s *separateSites) logInThroughWindow(b *tab) (panel, second *tab) {
	panel = s.openPanel(b)
	panel.click("button", windowButton)
	b.opened("/#/handover").logIn(s.Token)
	panel.see(".head", s.inView.Patient.ID)
	second = attach(b.t, b.ctx)
	s.openCase(second)
	second.see(".head", s.inView.Patient.ID)
	return panel, second
}

func (s *separateSites) testLogOutInPanel(b *tab) {
	panel, second := s.logInThroughWindow(b)
	panel.click("button", "Log out")
	panel.see(".login", "")
	if eval[bool](second, hasSession) {
		b.t.Fatal("the window's session outlives the log-out")
	}
	s.seeSessionEnd(second)
}

func (s *separateSites) testLogOutInTab(b *tab) {
	panel, second := s.logInThroughWindow(b)
	second.click("button", "Log out")
	s.seeSessionEnd(panel)
}

func (s *separateSites) testSecondTab(b *tab) {
	s.openCase(b)
	b.logIn(s.Token)
	b.see(".head", s.inView.Patient.ID)
	second := attach(b.t, b.ctx)
	s.openCase(second)
	second.click(".card", "")
	second.see("figcaption", s.other.Patient.ID)
	second.stopSessionChecks()

	b.click("button", "Log out")
	s.seeSessionEnd(second)
}

// stopSessionChecks keeps the page from finding out by itself that its session has ended.
// Its periodic checks are the only GETs of the session that have a time limit.
func (b *tab) stopSessionChecks() {
	b.t.Helper()
	eval[bool](b, `const send = window.fetch;
		window.fetch = (url, init) => {
			const isCheck = url.endsWith("/session") && init.method === "GET" && init.signal;
			return isCheck ? new Promise(() => {}) : send(url, init);
		};
		true`)
}

func (s *separateSites) testProviderInPage(b *tab) {
	s.openCase(b)
	b.click("a", oidcButton)
	b.logInAtProvider("ada")
	b.see(".caller", "dr.ada")
	b.see("h1", s.inView.Patient.ID)

	s.expireSessions(b.t)
	s.seeSessionEnd(b)
	b.click("a", oidcButton)
	b.see("h1", s.inView.Patient.ID)

	b.click("button", "Log out")
	b.click("a", oidcButton)
	b.logInAtProvider("ben")
	b.see(".caller", "dr.ben")
}

// testProviderInPanel ends with a user logged in.
func (s *separateSites) testProviderInPanel(b, panel *tab) {
	logIn := func(login string) {
		panel.click("button", windowButton)
		window := b.opened("/#/handover")
		window.click("a", oidcButton)
		window.logInAtProvider(login)
		panel.until(`document.querySelector(".caller").textContent === %s`, "dr."+login)
		panel.see("h1", s.inView.Patient.ID)
	}
	logIn("ada")
	panel.click("button", "Log out")
	logIn("ben")

	s.expireSessions(b.t)
	s.seeSessionEnd(panel)
	panel.click("button", windowButton)
	b.opened("/#/handover").clickToLeave("a", oidcButton)
	panel.see("h1", s.inView.Patient.ID)
}

// noAnswer drops the connection.
var noAnswer http.HandlerFunc = func(http.ResponseWriter, *http.Request) {
	panic(http.ErrAbortHandler)
}

func (s *separateSites) testOutage(b *tab) {
	const frameIsShown = `document.getElementById("akin-panel").checkVisibility({visibilityProperty: true})`
	var proxyError http.HandlerFunc = func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Bad Gateway", http.StatusBadGateway)
	}
	b.open(s.smallViewerURL())
	s.outage.Store(&noAnswer)
	b.click("button", "Similar cases")
	b.see(`[role="status"]`, "Akin does not answer")
	b.until(`!` + frameIsShown)
	b.picture("panel-down")
	b.click("button", "Close")
	b.until(`!document.getElementById("akin-panel")`)

	// The panel comes back by itself, on the image that the viewer has moved to meanwhile.
	s.outage.Store(&proxyError)
	b.click("button", "Similar cases")
	b.see(`[role="status"]`, "Akin does not answer")
	eval[string](b, `window.uidInView = %s`, s.other.SOPInstanceUID)
	s.outage.Store(nil)
	b.until(frameIsShown)
	panel := b.inFrameOfOtherSite(s.pageURL)
	panel.logIn(s.Token)
	panel.see(".head", s.other.Patient.ID)

	// A page that has loaded says so itself, and does not keep the last patient.
	s.outage.Store(&noAnswer)
	eval[string](b, `window.uidInView = %s`, s.inView.SOPInstanceUID)
	panel.see(`[role="alert"]`, "Akin does not answer")
	panel.until(`!document.body.textContent.includes(%s)`, s.other.Patient.ID)
}

func (s *separateSites) testLogOutInOutage(b *tab) {
	s.openCase(b)
	b.logIn(s.Token)
	b.results()

	// An Akin that is frozen takes the request, and never answers.
	thawed := make(chan struct{})
	thaw := sync.OnceFunc(func() { close(thawed) })
	defer thaw()
	var frozen http.HandlerFunc = func(w http.ResponseWriter, r *http.Request) {
		<-thawed
		noAnswer(w, r)
	}
	s.outage.Store(&frozen)
	b.click("button", "Log out")
	b.until(`!document.body.textContent.includes(%s) && !all(".caller").length`, s.inView.Patient.ID)
	thaw()
	b.see(".empty", "finishes your log-out")
	b.look("logout-unfinished")

	// The next person comes when Akin is back, and loads the page anew.
	b.open("about:blank")
	s.outage.Store(nil)
	s.openCase(b)
	b.see(".login", "")
	if eval[bool](b, hasSession) {
		b.t.Error("the session outlives the log-out")
	}
}

func (s *separateSites) testSlowDialogs(b *tab) {
	s.openCase(b)
	b.logIn(s.Token)
	for _, text := range []string{"History", "Save to a collection", "Add"} {
		b.goTo(caseRoute(s.inView))
		b.see(".head", s.inView.Patient.ID)
		b.settle()
		// Only the requests that the click makes are held back.
		eval[bool](b, `const send = window.fetch;
			const released = new Promise((resolve) => (window.release = resolve));
			window.fetch = (url, init) => released.then(() => send(url, init));
			window.clicked = all("button", %s)[0];
			clicked.click();
			window.fetch = send;
			true`, text)
		b.goTo(caseRoute(s.other))
		b.see(".head", s.other.Patient.ID)
		b.until(`(release(), clicked.ariaBusy === "false")`)
		if eval[bool](b, `Boolean(document.querySelector("dialog"))`) {
			b.t.Fatalf("the dialog of %q opens over another patient", text)
		}
	}
}
