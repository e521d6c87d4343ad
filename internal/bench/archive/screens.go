package main

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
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

// screens have capitals in their addresses where each visit has other values. Those of [withRandomValues] apply too.
var screens = []struct {
	name, address string
	// teaches marks a screen that is about groups of different pictures.
	teaches bool
}{
	{name: "worklist", address: "#/worklist"},
	{name: "worklist, one station in one year", address: "#/worklist?station=STATION&from=2017-01-01&to=2017-12-31"},
	{name: "queue Unsure", address: "#/worklist?queue=unsure"},
	{name: "queue Header disagrees", address: "#/worklist?queue=header_disagrees"},
	{name: "case with priors and similar cases", address: "#/case/ROW"},
	{name: "case, similar in a finding", address: "#/case/ROW?like=severity"},
	{name: "search", address: "#/search"},
	{name: "collections", address: "#/collections"},
	{name: "a collection of 200", address: "#/collections?collection=teaching"},
	{name: "teach, with a new question", address: "#/teach", teaches: true},
	{name: "labels", address: "#/labels", teaches: true},
	{name: "quality", address: "#/quality"},
	{name: "administration", address: "#/admin"},
}

// timeScreens prints the time from choosing each screen of the web page until Chromium has drawn it.
// Pictures can be shown only after [linkWorkingCopies], which leaves too few different ones to teach with.
func timeScreens(t testing.TB, akin *served.Akin, random *rand.Rand, withPictures bool) {
	tab, closeTab := chromedp.NewContext(chromium.Start(t))
	defer closeTab()
	loginLink := strings.TrimSpace(akin.Run("login"))
	rig.Check(t, chromedp.Do(tab,
		chromedp.EmulateViewport(1440, 900),
		chromedp.Navigate(loginLink),
		chromedp.WaitVisible("#bar .caller"),
	))

	title := "screen, with the pictures in view"
	if !withPictures {
		title = "screen, without pictures"
		blockPictures(t, tab)
	}
	rig.Table(title, "median, ms", "longest, ms", "target")
	for _, screen := range screens {
		if withPictures && screen.teaches {
			continue
		}
		var times []time.Duration
		for range visits {
			address := withRandomValues(screen.address, random)
			address = strings.ReplaceAll(address, "ROW", uidOf(2+random.IntN(*size-1)))
			if screen.teaches {
				skipQuestion(akin)
			}
			times = append(times, timeScreen(t, tab, address, withPictures))
		}
		median := rig.Median(times)
		rig.Row(screen.name, median, slices.Max(times), rig.Target("median at most 300", median <= usableWithin))
	}
}

// blockPictures makes the browser fail each request for a picture.
func blockPictures(t testing.TB, tab context.Context) {
	_, err := chromedp.Call(tab, network.Enable, network.EnableParams{})
	rig.Check(t, err)
	pictures := &network.BlockPattern{URLPattern: "*://*:*/api/v1/instances/*/thumbnail?*", Block: true}
	blocked := network.SetBlockedURLsParams{URLPatterns: []*network.BlockPattern{pictures}}
	_, err = chromedp.Call(tab, network.SetBlockedURLs, blocked)
	rig.Check(t, err)
}

func timeScreen(t testing.TB, tab context.Context, address string, withPictures bool) time.Duration {
	tab, cancel := context.WithTimeout(tab, time.Minute)
	defer cancel()
	call := fmt.Sprintf("%s timeScreen(%q, %t)", timeScreenScript, address, withPictures)
	milliseconds, err := chromedp.Run(tab, chromedp.Evaluate[float64](call, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", address, err)
	}
	return time.Duration(milliseconds * float64(time.Millisecond))
}
