package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/chromium"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// These are the sizes of the window, in pixels.
const (
	width      = 1440
	height     = 900
	panelWidth = 380
)

// tab is a tab of Chromium's, or a frame in it. Its methods wait for conditions, never for time.
type tab struct {
	t     *testing.T
	ctx   context.Context
	frame runtime.ExecutionContextID
	// faults are uncaught exceptions and breaches of the content security policy.
	faults *testrig.Output
}

// launch starts a Chromium with an empty profile, which can reach nothing but loopback.
func launch(t *testing.T, more ...chromedp.ExecAllocatorOption) *tab {
	return attach(t, chromium.Start(t, more...))
}

// attach opens a tab, or takes over one that is open.
func attach(t *testing.T, parent context.Context, options ...chromedp.ContextOption) *tab {
	b := connect(t, parent, options...)
	b.do(chromedp.EmulateViewport(width, height))
	return b
}

// connect takes control of a tab, or of a frame in a process of its own. It fails the test if the page reports a fault.
func connect(t *testing.T, parent context.Context, options ...chromedp.ContextOption) *tab {
	b := &tab{t: t, faults: new(testrig.Output)}
	ctx, stop := chromedp.NewContext(parent, append(options, chromedp.WithListener(b.noteFault))...)
	b.ctx = ctx
	t.Cleanup(func() {
		if faults := b.faults.String(); faults != "" {
			t.Errorf("the page reported:\n%s", faults)
		}
		if t.Failed() {
			text, _ := try[string](b, "location.href + '\\n' + document.body.innerText")
			t.Logf("the tab shows %.1000q", text)
			b.picture("failed-" + strings.ReplaceAll(t.Name(), "/", "-"))
		}
		stop()
	})
	b.do()
	// No test uses these domains of the DevTools protocol, whose events add a third to the cost of loading a page.
	must(chromedp.Call(ctx, css.Disable, cdp.Empty{}))
	must(chromedp.Call(ctx, dom.Disable, cdp.Empty{}))
	must(chromedp.Call(ctx, network.Disable, cdp.Empty{}))
	return b
}

// noteFault keeps the events of the browser that show a fault in Akin's page.
func (b *tab) noteFault(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		details := string(must(json.Marshal(e.ExceptionDetails)))
		if strings.Contains(details, "/page/") {
			fmt.Fprintln(b.faults, details)
		}
	case *cdplog.EventEntryAdded:
		text := e.Entry.Text
		if strings.Contains(text, "Content Security Policy") && !strings.Contains(text, "frame-ancestors") {
			fmt.Fprintln(b.faults, text)
		}
	}
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// open loads a page anew, even if its address differs from the present one in its fragment alone.
// That takes far more of the processor than [tab.goTo].
func (b *tab) open(url string) {
	b.t.Helper()
	must(chromedp.Call(b.ctx, page.Navigate, page.NavigateParams{URL: "about:blank"}))
	b.until(`location.href === "about:blank"`)
	must(chromedp.Call(b.ctx, page.Navigate, page.NavigateParams{URL: url}))
}

// goTo changes the address, as a link does, without loading the page again.
// It returns only once the page has taken the last screen away, so that nothing of that can end the next wait.
func (b *tab) goTo(route string) {
	b.t.Helper()
	const navigate = `new Promise((resolve) => {
		if (location.hash === "#" + %[1]s) resolve(true);
		addEventListener("hashchange", () => resolve(true), {once: true});
		location.hash = %[1]s;
	})`
	eval[bool](b, navigate, route)
}

// opened waits for a new tab whose address holds a text.
func (b *tab) opened(part string) *tab {
	b.t.Helper()
	return attach(b.t, b.ctx, b.awaitTarget("page", part))
}

// inFrameOfOtherSite waits for a frame whose address holds a text. It must not be of the tab's own site.
func (b *tab) inFrameOfOtherSite(part string) *tab {
	b.t.Helper()
	return connect(b.t, b.ctx, b.awaitTarget("iframe", part))
}

// awaitTarget waits for a "page" or an "iframe" whose address holds a text, and returns the option that selects it.
func (b *tab) awaitTarget(kind, part string) (found chromedp.ContextOption) {
	b.t.Helper()
	testrig.Eventually(b.t, "the "+kind+" at "+part, func() bool {
		for _, info := range must(chromedp.Targets(b.ctx)) {
			if info.Type == kind && strings.Contains(info.URL, part) {
				found = chromedp.WithTargetID(info.TargetID)
				return true
			}
		}
		return false
	})
	return found
}

// inFrame waits for a frame whose address starts with a text. It must be of the tab's own site.
func (b *tab) inFrame(url string) *tab {
	b.t.Helper()
	inner := *b
	testrig.Eventually(b.t, "a frame of "+url, func() bool {
		tree := must(chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})).FrameTree
		for _, child := range tree.ChildFrames {
			if strings.HasPrefix(child.Frame.URL, url) {
				frame := page.CreateIsolatedWorldParams{FrameID: child.Frame.ID}
				inner.frame = must(chromedp.Call(b.ctx, page.CreateIsolatedWorld, frame)).ExecutionContextID
			}
		}
		return inner.frame != 0
	})
	return &inner
}

// defineAll defines the JavaScript function all(selector, text). That lists the visible elements that hold the text.
// If a dialog is open, it looks only there.
const defineAll = `
	const all = (selector, text = "") => {
		const root = document.querySelector("dialog[open]") ?? document;
		return [...root.querySelectorAll(selector)]
			.filter((e) => e.checkVisibility() && (e.textContent + e.ariaLabel).includes(text));
	};`

// script formats JavaScript, with each argument as JSON. The script can use the function of [defineAll].
func script(format string, args []any) string {
	for n := range args {
		args[n] = must(json.Marshal(args[n]))
	}
	return "{" + defineAll + fmt.Sprintf(format, args...) + "}"
}

// try evaluates JavaScript as it is given, as if a user had caused it.
func try[T any](b *tab, expression string) (T, error) {
	inFrame := func(p *runtime.EvaluateParams) {
		p.ContextID = b.frame
		p.UserGesture = new(true)
	}
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise, inFrame))
}

// eval evaluates a [script], which must not throw.
func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := try[T](b, script(format, args))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// longestPause is the most that [tab.until] adds to the pause between two looks.
const longestPause = 250 * time.Millisecond

// until waits for an expression to be true. One that throws, as any may while a page loads, is not true yet.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	what := fmt.Sprint(format, args)
	expression := script("Boolean("+format+")", args)
	start := time.Now()
	testrig.Eventually(b.t, what, func() bool {
		if b.faults.String() != "" {
			b.t.FailNow()
		}
		done, _ := try[bool](b, expression)
		if !done {
			// Each look takes the processor from the page, so the looks get rarer as the wait gets longer.
			time.Sleep(min(time.Since(start)/8, longestPause))
		}
		return done
	})
}

// see waits for a visible element that holds a text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(`all(%s, %s).length`, selector, text)
}

// click finds and clicks in one step, so that no redrawing comes between.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.until(`all(%s, %s)
		.filter((e) => !e.disabled && e.ariaBusy !== "true")
		.slice(0, 1)
		.map((e) => {
			e.focus();
			e.click();
		}).length`, selector, text)
}

// clickToLeave is [tab.click] for a click that may close the window. The browser answers first, and clicks then.
func (b *tab) clickToLeave(selector, text string) {
	b.t.Helper()
	b.until(`all(%s, %s).slice(0, 1).map((e) => setTimeout(() => e.click())).length`, selector, text)
}

// set waits for a control, and changes its value as a user would.
func (b *tab) set(selector, value string) {
	b.t.Helper()
	b.until(`all(%s)
		.slice(0, 1)
		.map((e) => {
			e.value = %s;
			e.dispatchEvent(new Event("input", {bubbles: true}));
			e.dispatchEvent(new Event("change", {bubbles: true}));
		}).length`, selector, value)
}

func (b *tab) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// drag presses the mouse at the first of some points in the photograph's pixels, and releases it at the last.
func (b *tab) drag(points ...[2]float64) {
	b.t.Helper()
	onScreen := b.onPhotograph(points...)
	b.mouse(chromedp.MousePressed, onScreen[0])
	for _, at := range onScreen[1:] {
		b.mouse(chromedp.MouseMoved, at)
	}
	b.mouse(chromedp.MouseReleased, onScreen[len(onScreen)-1])
}

// onPhotograph turns points in the photograph's pixels into the screen's.
func (b *tab) onPhotograph(points ...[2]float64) [][2]float64 {
	b.t.Helper()
	const toScreen = `const m = all(".canvas svg")[0].getScreenCTM();
		%s.map(([x, y]) => [m.a * x + m.e, m.d * y + m.f])`
	return eval[[][2]float64](b, toScreen, points)
}

// mouse sends an event of the mouse's left button, at a point of the screen.
func (b *tab) mouse(what input.DispatchMouseEventType, at [2]float64) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(what, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// drop drops a file on the page, and waits for its search.
func (b *tab) drop(name string, content []byte) {
	b.t.Helper()
	b.until(`(() => {
		const bytes = Uint8Array.from(atob(%s), (c) => c.charCodeAt(0));
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([bytes], %s));
		return dispatchEvent(new DragEvent("drop", {dataTransfer}));
	})()`, content, name)
	b.see("h1", name)
}

// holdRequests keeps back the page's requests of a method whose paths end in a text, until they are released or failed.
func (b *tab) holdRequests(method, ending string) {
	b.t.Helper()
	eval[bool](b, `const send = window.fetch;
		const held = (window.held = Promise.withResolvers());
		window.fetch = async (url, init) => {
			if (!held.isOver && init.method === %s && url.split("?")[0].endsWith(%s)) {
				held.hasRequest = true;
				await held.promise;
			}
			return send(url, init);
		};
		true`, method, ending)
}

// releaseRequests waits until a request is held, and sends it on.
func (b *tab) releaseRequests() {
	b.t.Helper()
	b.until(`held.hasRequest && (held.resolve(), held.isOver = true)`)
}

// failRequests waits until a request is held, and ends it as a lost connection does.
func (b *tab) failRequests() {
	b.t.Helper()
	b.until(`held.hasRequest && (held.reject(), held.isOver = true)`)
}

// settle waits until no part of Akin's page is loading.
func (b *tab) settle() {
	b.t.Helper()
	b.until(`!document.querySelector('.loading, .region[aria-busy="true"]')`)
}

// results returns the UIDs of the similar cases.
func (b *tab) results() []string {
	b.t.Helper()
	const cards = `[aria-label="Similar cases"] .cards li`
	b.see(cards, "")
	b.settle()
	return eval[[]string](b, `all(%s).map((card) => card.dataset.uid)`, cards)
}

// look checks that a screen fits a side panel, and perhaps keeps pictures of it.
// With AKIN_SLOW, axe-core checks the screen too, wide and narrow, and no word may break across lines.
func (b *tab) look(name string) {
	b.t.Helper()
	b.settle()
	b.picture(name)
	b.checkAccessibility(name)
	if os.Getenv("AKIN_SLOW") != "" {
		b.expectWholeWords(name)
	}
	b.do(chromedp.EmulateViewport(panelWidth, height))
	b.until(`innerWidth === %s`, panelWidth)
	const overflows = `[document.documentElement, ...document.querySelectorAll("dialog")]
		.some((e) => e.scrollWidth > e.clientWidth)`
	if eval[bool](b, overflows) {
		b.t.Errorf("the screen %q is wider than a side panel", name)
	}
	b.picture(name + "-narrow")
	b.checkAccessibility(name + "-narrow")
	b.do(chromedp.EmulateViewport(width, height))
	b.until(`innerWidth === %s`, width)
}

// picture saves a screenshot, if AKIN_SCREENSHOTS names a folder.
func (b *tab) picture(name string) {
	dir := os.Getenv("AKIN_SCREENSHOTS")
	if dir == "" {
		return
	}
	const loadImages = `Promise.allSettled([...document.querySelectorAll("img, image")].map((e) => {
		e.loading = "eager";
		return e.decode();
	})).then(() => 0)`
	_, _ = try[any](b, loadImages)

	capture := chromedp.FullScreenshot(100)
	modal, _ := try[bool](b, `Boolean(document.querySelector("dialog[open]"))`)
	if modal {
		capture = chromedp.CaptureScreenshot()
	}
	file, err := chromedp.Run(b.ctx, capture)
	if err == nil {
		testrig.WriteFile(b.t, dir, name+".png", file)
	}
}

// logIn waits for the login form, and submits a token.
func (b *tab) logIn(token string) {
	b.t.Helper()
	b.set(`[name="token"]`, token)
	b.click("button", "Log in with the token")
}
