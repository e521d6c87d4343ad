package cli_test

import (
	"strings"
	"testing"

	"example.com/akin/internal/testrig/akintest"
)

func TestAnEmptyArchiveNameDoesNotReportToEveryArchive(t *testing.T) {
	result := akintest.Serve(t, "").Command("report", "--archive", "")
	if result.Code != 2 || !strings.Contains(result.Stderr, "must name an archive") {
		t.Errorf("got %+v", result)
	}
}
