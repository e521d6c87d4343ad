package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// viewer serves OHIF as it comes from npm but for its app-config.js, and Orthanc's DICOMweb beside it.
type viewer struct {
	*httptest.Server
	dist      string
	appConfig atomic.Value
}

func serveViewer(t *testing.T, pacs *testrig.Orthanc) *viewer {
	v := &viewer{dist: os.Getenv("AKIN_OHIF")}
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(pacs.URL)))
	// Orthanc drops idle connections without notice.
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	routes := http.NewServeMux()
	routes.Handle("/dicom-web/", proxy)
	routes.HandleFunc("/app-config.js", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, v.appConfig.Load())
	})
	routes.HandleFunc("/viewer", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(v.dist, "index.html"))
	})
	routes.Handle("/", http.FileServer(http.Dir(v.dist)))
	v.Server = httptest.NewServer(routes)
	t.Cleanup(v.Close)
	return v
}

// installButton does as docs/viewers.md says.
func (h *hospital) installButton() { h.addScript(h.URL, "main") }

// addScript gives OHIF Akin's script, with the address at which browsers reach Akin.
func (h *hospital) addScript(pageURL, archive string) {
	script := h.As("", "GET /ohif.js", nil).Body
	h.configureViewer(fmt.Sprintf(`%s
		addAkin(window.config, {url: %q, archive: %q});`, script, pageURL, archive))
}

// configureViewer points OHIF at Orthanc, and appends a script to that configuration.
func (h *hospital) configureViewer(script string) {
	const config = `window.config = {
			extensions: [],
			modes: [],
			investigationalUseDialog: {option: "never"},
			maxNumberOfWebWorkers: 1,
			defaultDataSourceName: "pacs",
			dataSources: [{
				namespace: "@ohif/extension-default.dataSourcesModule.dicomweb",
				sourceName: "pacs",
				configuration: {
					qidoRoot: "/dicom-web",
					wadoRoot: "/dicom-web",
					imageRendering: "wadors",
					thumbnailRendering: "wadors",
					enableStudyLazyLoad: true,
					omitQuotationForMultipartRequest: true,
				},
			}],
		};
		localStorage.shownTours = '["basicViewerTour"]';
		`
	h.viewer.appConfig.Store(config + script)
}

// launchWithWebGL starts a Chromium in which OHIF can draw.
func launchWithWebGL(t *testing.T, more ...chromedp.ExecAllocatorOption) *tab {
	webGL := []chromedp.ExecAllocatorOption{
		chromedp.Flag("disable-gpu", false),
		// Only WebGL goes through the emulated GPU, which is slow at putting the page together.
		chromedp.Flag("disable-gpu-compositing", true),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("enable-unsafe-swiftshader", true),
	}
	return launch(t, append(webGL, more...)...)
}

func (h *hospital) testOHIF(t *testing.T) {
	testrig.OHIF(t)
	h.installButton()
	b := launchWithWebGL(t)
	openPanel := func(r api.Record) *tab {
		b.open(h.viewer.URL + "/viewer?StudyInstanceUIDs=" + r.StudyInstanceUID)
		b.see(".cornerstone-canvas", "")
		b.click(`[data-cy="AkinSimilarCases"] button, button[data-cy="AkinSimilarCases"]`, "")
		return b.inFrame(h.URL)
	}
	openReport := func(in *tab) {
		// A report that replaces an image which is still loading gets a viewport one pixel wide.
		in.until(`["1/1", "W:"].every((text) => all('[data-cy="viewport-pane"]', text).length)`)
		in.until(`all('[data-cy="study-browser-thumbnail-no-image"]', "SR")
			.map((e) => e.dispatchEvent(new MouseEvent("dblclick", {bubbles: true}))).length`)
	}

	panel := openPanel(h.chest)
	panel.click("button", "Log in through a window")
	b.opened("/#/handover").logIn(h.Token)
	shown := panel.results()
	if want := h.similar(h.chest, ""); !slices.Equal(shown, want) {
		t.Errorf("the panel shows %v, and the API finds %v", shown, want)
	}
	b.picture("ohif-radiograph")

	openReport(b)
	b.until(`[%s, "chest"]
		.every((text) => document.querySelector('[data-cy="viewport-pane"]').innerText.includes(text))`, h.chest.Code)
	// The panel follows the viewer, which shows a report in place of the image.
	panel.see(".empty", "No image in view")
	b.picture("ohif-tag-report")

	panel = openPanel(h.fresh)
	panel.results()
	b.picture("ohif-cervigram")
	panel.click(`[data-uid="`+h.marked.SOPInstanceUID+`"] .viewer`, "Open study")
	chosen := b.opened("StudyInstanceUIDs=" + h.marked.StudyInstanceUID)
	openReport(chosen)
	corners := len(h.Record(h.marked.SOPInstanceUID).Cervigram.Markings[0].Outlines.Regions[0].Polygon)
	chosen.untilDrawn(`all(".svg-layer :is(polyline, path)").some((e) =>
		(e.getAttribute("points") ?? e.getAttribute("d")).match(/[\d.]+/g).length >= 2 * %s
		&& e.getBBox().width > 100)`, corners)
	chosen.picture("ohif-lesion-report")
}

func TestOnlyAllowedOriginsCanFrameThePage(t *testing.T) {
	t.Parallel()
	b := launch(t)
	var a *akintest.Akin
	host := func() *httptest.Server {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><iframe src=%q onload="document.title = 'loaded'"></iframe>`, a.URL)
		}))
		t.Cleanup(s.Close)
		return s
	}
	allowed, other := host(), host()
	a = akintest.Serve(t, fmt.Sprintf("[http]\nlisten = '127.0.0.1:0'\nallowed_origins = [%q]", allowed.URL))
	b.open(allowed.URL)
	b.inFrame(a.URL).see(".login", "")
	b.open(other.URL)
	b.until(`document.title === "loaded"`)
	b.inFrame("chrome-error:")
}

func TestExplorersButtonLeadsThroughTheLoginToTheCase(t *testing.T) {
	t.Parallel()
	b := launch(t)
	listen := akintest.FreeAddress(t)
	pacs := testrig.StartOrthanc(t, map[string]any{
		"Plugins": []string{testrig.DICOMwebPlugin, testrig.BuildPlugin(t)},
		"Akin":    map[string]any{"Archive": "main", "PageUrl": "http://" + listen},
	})
	a := akintest.Serve(t, fmt.Sprintf(`[http]
		listen = %q
		[archives.main]
		kind = 'orthanc'
		url = %q`, listen, pacs.URL))
	query, like := akintest.Phantom(0, 1), akintest.Phantom(0, 2)
	id := pacs.Store(akintest.Encode(t, query))
	pacs.Store(akintest.Encode(t, like))
	a.Await("main", "both images", func(s api.ArchiveStatus) bool { return s.Images == 2 })

	b.open(pacs.URL + "/app/explorer.html#instance?uuid=" + id)
	b.see("a", "Similar cases")
	b.picture("explorer")
	b.click("a", "Similar cases")
	page := b.opened("/#/case/" + akintest.UID(query))
	page.logIn(a.Token)
	if shown := strings.Join(page.results(), " "); shown != akintest.UID(like) {
		t.Errorf("the similar cases are %s", shown)
	}
	checkExplorersButtonFollowsThePage(t, page, pacs)
}
