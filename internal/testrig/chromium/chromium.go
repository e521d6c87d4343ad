// Package chromium starts a browser for the tests and benchmarks of the web page.
package chromium

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/akin/internal/testrig"
)

// Start returns the context of a Chromium with an empty profile, which can reach nothing but loopback.
// The browser starts with its first tab, and ends with the test.
func Start(t testing.TB, more ...chromedp.ExecAllocatorOption) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testrig.Tool(t, testrig.Chromium)),
		chromedp.StartTimeout(3*time.Minute),
		chromedp.DisableGPU,
		// As in the whole browser, a frame of another site gets a process of its own.
		chromedp.Flag("site-per-process", true),
		// The page's many modules load without a hop to another process.
		chromedp.Flag("enable-features", "NetworkServiceInProcess2"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	browser, stop := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(stop)
	return browser
}
