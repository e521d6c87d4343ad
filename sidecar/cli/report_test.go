package cli_test

import (
	"strings"
	"testing"

	"example.com/akin/internal/testrig/akintest"
)

func TestAnEmptyArchiveNameDoesNotReportToEveryArchive(t *testing.T) {
	if result := akintest.Serve(t, "").Command("report", "--archive", ""); result.Code != 2 || !strings.Contains(result.Stderr, "must name an archive") {
		t.Errorf("got %+v", result)
	}
}
