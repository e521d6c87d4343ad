package push

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/service"
)

// BenchmarkFourSearchesWithAHugePNG reports the peak memory of a server that gets four searches at once, each with
// a small file that decodes to half a gigabyte.
func BenchmarkFourSearchesWithAHugePNG(b *testing.B) {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewNRGBA64(image.Rect(0, 0, 8190, 8190))); err != nil {
		b.Fatal(err)
	}
	file := encoded.Bytes()
	a := akintest.Install(b, "")
	server := a.Spawn()
	testrig.Eventually(b, "Akin to be ready", func() bool {
		address, err := service.FindServer(a.Data())
		if err != nil {
			return false
		}
		a.URL = address.URL
		return a.Ready()
	})
	a.Token = newToken(a, "reader")

	for b.Loop() {
		var searches sync.WaitGroup
		for range 4 {
			searches.Go(func() {
				if answer := a.As(a.Token, "POST "+api.Prefix+"/search", file); answer.Status != http.StatusOK {
					b.Errorf("got %d %s", answer.Status, answer.Body)
				}
			})
		}
		searches.Wait()
	}

	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	if err != nil {
		b.Fatal(err)
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	if _, err := fmt.Sscan(peak, &kilobytes); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(kilobytes/1024, "peak-MiB")
	b.ReportMetric(float64(len(file))/1024, "file-KiB")
}
