package served

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig/chromium"
)

//go:embed screens.js
var timeScreenScript string

const (
	// usableWithin is the target for each screen.
	usableWithin = 300 * time.Millisecond
	// visits is how often each screen is opened.
	visits = 9
)

// A Browser times the screens of the web page.
type Browser struct {
	t            testing.TB
	tab          context.Context
	withPictures bool
	// Close closes the browser's tab.
	Close func()
}

// OpenBrowser logs in to the web page in Chromium, and starts a table of times.
// Generated rows have pictures only after [LinkWorkingCopies].
func (a *Akin) OpenBrowser(withPictures bool) *Browser {
	tab, closeTab := chromedp.NewContext(chromium.Start(a.t))
	b := &Browser{t: a.t, tab: tab, withPictures: withPictures, Close: closeTab}
	loginLink := strings.TrimSpace(a.Run("login"))
	rig.Check(a.t, chromedp.Do(tab,
		chromedp.EmulateViewport(1440, 900),
		chromedp.Navigate(loginLink),
		chromedp.WaitVisible("#bar .caller"),
	))

	title := "screen, with the pictures in view"
	if !withPictures {
		title = "screen, without pictures"
		b.blockPictures()
	}
	rig.Table(title, "median, ms", "longest, ms", "target")
	return b
}

// blockPictures makes the browser fail each request for a picture.
func (b *Browser) blockPictures() {
	_, err := chromedp.Call(b.tab, network.Enable, network.EnableParams{})
	rig.Check(b.t, err)
	pictures := &network.BlockPattern{URLPattern: "*://*:*/api/v1/instances/*/thumbnail?*", Block: true}
	blocked := network.SetBlockedURLsParams{URLPatterns: []*network.BlockPattern{pictures}}
	_, err = chromedp.Call(b.tab, network.SetBlockedURLs, blocked)
	rig.Check(b.t, err)
}

// TimeScreen prints the time from choosing a screen until it is drawn. It asks for an address before each visit.
func (b *Browser) TimeScreen(name string, nextAddress func() string) {
	var times []time.Duration
	for range visits {
		times = append(times, b.visit(nextAddress()))
	}
	median := rig.Median(times)
	rig.Row(name, median, slices.Max(times), rig.Target("median at most 300", median <= usableWithin))
}

func (b *Browser) visit(address string) time.Duration {
	tab, cancel := context.WithTimeout(b.tab, time.Minute)
	defer cancel()
	call := fmt.Sprintf("%s timeScreen(%q, %t)", timeScreenScript, address, b.withPictures)
	milliseconds, err := chromedp.Run(tab, chromedp.Evaluate[float64](call, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", address, err)
	}
	return time.Duration(milliseconds * float64(time.Millisecond))
}
