package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// TestTheMainFlowsWorkInFirefox runs testdata/firefox.mjs, and checks what that has saved.
func TestTheMainFlowsWorkInFirefox(t *testing.T) {
	t.Parallel()
	testrig.Slow(t)
	firefox := testrig.Tool(t, "firefox-esr")
	testrig.NodeModule(t, "puppeteer-core")
	inView, other := twoPatients()
	s := startSites(t, smallViewer(), inView, other)
	s.addProvider(t)
	object, _ := akintest.Cervigram(1)
	photograph := s.importImage(t, object)

	// Firefox sends all that is not for loopback to this proxy, which refuses it.
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)

	settings := akintest.JSON(t, map[string]any{
		"firefox":     firefox,
		"proxyURL":    proxy.URL,
		"pageURL":     s.pageURL,
		"viewerURL":   s.smallViewerURL(),
		"downURL":     "https://" + akintest.FreeAddress(t),
		"inView":      s.inView,
		"other":       s.other,
		"photograph":  photograph,
		"file":        testrig.WriteFile(t, t.TempDir(), "new.dcm", akintest.Encode(t, akintest.Phantom(0, 3))),
		"screenshots": os.Getenv("AKIN_SCREENSHOTS"),
	})
	t.Log(testrig.Run(t, "node", "testdata/firefox.mjs", string(settings)))

	tag := s.Record(s.other.SOPInstanceUID).Annotation
	if tag == nil || tag.CorrectedBy != "dr.ada" {
		t.Errorf("the corrected tag is %+v", tag)
	}
	markings := s.Record(photograph.SOPInstanceUID).Cervigram.Markings
	if len(markings) != 1 || len(markings[0].Regions) != 1 {
		t.Errorf("the markings are %+v", markings)
	}
}
