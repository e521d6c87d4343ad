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
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/akin/internal/testrig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const width, height, panelWidth = 1440, 900, 380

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
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testrig.Tool(t, "chromium")), chromedp.StartTimeout(3*time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	browser, stop := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(stop)
	return attach(t, browser)
}

func attach(t *testing.T, parent context.Context, options ...chromedp.ContextOption) *tab {
	b := &tab{t: t, faults: new(testrig.Output)}
	ctx, stop := chromedp.NewContext(parent, append(options, chromedp.WithListener(func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			if text := string(must(json.Marshal(e.ExceptionDetails))); strings.Contains(text, "/page/") {
				fmt.Fprintln(b.faults, text)
			}
		case *cdplog.EventEntryAdded:
			if strings.Contains(e.Entry.Text, "Content Security Policy") && !strings.Contains(e.Entry.Text, "frame-ancestors") {
				fmt.Fprintln(b.faults, e.Entry.Text)
			}
		}
	}))...)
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
	b.do(chromedp.EmulateViewport(width, height))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// open goes to an address, which may differ from the present one in its fragment alone.
func (b *tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"))
	must(chromedp.Call(b.ctx, page.Navigate, page.NavigateParams{URL: url}))
}

// opened waits for a new tab whose address holds a text.
func (b *tab) opened(part string) (found *tab) {
	b.t.Helper()
	testrig.Eventually(b.t, "a tab at "+part, func() bool {
		for _, info := range must(chromedp.Targets(b.ctx)) {
			if info.Type == "page" && strings.Contains(info.URL, part) {
				found = attach(b.t, b.ctx, chromedp.WithTargetID(info.TargetID))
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
		for _, child := range must(chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})).FrameTree.ChildFrames {
			if strings.HasPrefix(child.Frame.URL, url) {
				inner.frame = must(chromedp.Call(b.ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: child.Frame.ID})).ExecutionContextID
			}
		}
		return inner.frame != 0
	})
	return &inner
}

// script formats JavaScript, with each argument as JSON. In it, all(selector, text) lists
// the visible elements that hold the text: those of the dialog alone, if one is open.
func script(format string, args []any) string {
	for n := range args {
		args[n] = must(json.Marshal(args[n]))
	}
	return `{ const all = (selector, text = "") => [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(selector)]
		.filter((e) => e.checkVisibility() && (e.textContent + e.ariaLabel).includes(text));` + fmt.Sprintf(format, args...) + "}"
}

func try[T any](b *tab, expression string) (T, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise, func(p *runtime.EvaluateParams) {
		p.ContextID, p.UserGesture = b.frame, new(true)
	}))
}

func eval[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := try[T](b, script(format, args))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// until waits for an expression to be true. One that throws, as any may while a page loads, is not true yet.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	what, expression := fmt.Sprint(format, args), script("Boolean("+format+")", args)
	testrig.Eventually(b.t, what, func() bool {
		if b.faults.String() != "" {
			b.t.FailNow()
		}
		done, _ := try[bool](b, expression)
		return done
	})
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(`all(%s, %s).length`, selector, text)
}

// click finds and clicks in one step, so that no redrawing comes between.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.until(`all(%s, %s).filter((e) => !e.disabled && e.ariaBusy !== "true").slice(0, 1).map((e) => (e.focus(), e.click())).length`, selector, text)
}

func (b *tab) set(selector, value string) {
	b.t.Helper()
	b.until(`all(%s).slice(0, 1).map((e) => (e.value = %s, ["input", "change"].map((name) => e.dispatchEvent(new Event(name, {bubbles: true}))))).length`, selector, value)
}

func (b *tab) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// drag presses the mouse at the first of some points in the photograph's pixels, and releases it at the last.
func (b *tab) drag(points ...[2]float64) {
	b.t.Helper()
	onScreen := eval[[][2]float64](b, `const m = all(".canvas svg")[0].getScreenCTM(); %s.map(([x, y]) => [m.a * x + m.e, m.d * y + m.f])`, points)
	mouse := func(what input.DispatchMouseEventType, at [2]float64) {
		b.do(chromedp.MouseEvent(what, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	mouse(chromedp.MousePressed, onScreen[0])
	for _, at := range onScreen[1:] {
		mouse(chromedp.MouseMoved, at)
	}
	mouse(chromedp.MouseReleased, onScreen[len(onScreen)-1])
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
func (b *tab) look(name string) {
	b.t.Helper()
	b.settle()
	b.picture(name)
	b.do(chromedp.EmulateViewport(panelWidth, height))
	b.until(`innerWidth === %s`, panelWidth)
	if eval[bool](b, `[document.documentElement, ...document.querySelectorAll("dialog")].some((e) => e.scrollWidth > e.clientWidth)`) {
		b.t.Errorf("the screen %q is wider than a side panel", name)
	}
	b.picture(name + "-narrow")
	b.do(chromedp.EmulateViewport(width, height))
	b.until(`innerWidth === %s`, width)
}

func (b *tab) picture(name string) {
	if dir := os.Getenv("AKIN_SCREENSHOTS"); dir != "" {
		_, _ = try[any](b, `Promise.allSettled([...document.querySelectorAll("img, image")].map((e) => (e.loading = "eager", e.decode()))).then(() => 0)`)
		capture := chromedp.FullScreenshot(100)
		if modal, _ := try[bool](b, `Boolean(document.querySelector("dialog[open]"))`); modal {
			capture = chromedp.CaptureScreenshot()
		}
		if file, err := chromedp.Run(b.ctx, capture); err == nil {
			testrig.WriteFile(b.t, dir, name+".png", file)
		}
	}
}

// logIn uses the form, which must be on its way.
func (b *tab) logIn(token string) {
	b.t.Helper()
	b.set(`[name="token"]`, token)
	b.click("button", "Log in with the token")
}
