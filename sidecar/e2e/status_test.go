package e2e

import (
	"fmt"
	"testing"

	"example.com/akin/internal/testrig/akintest"
)

func TestAnAcknowledgedPushWaitsOrIsIndexed(t *testing.T) {
	t.Parallel()
	a := akintest.Serve(t, "")
	for pushed := 1; pushed <= 10; pushed++ {
		must(t, akintest.CStore(t, a.DICOM(), "CR1", akintest.Phantom(0, pushed)))
		if got := a.Status().Archives[0]; got.Images+got.Waiting < pushed {
			t.Fatalf("after %d pushes: %+v", pushed, got)
		}
	}
	a.Settle("received", 10)
}

func TestStatusDropsAnEmptyArchiveThatHasLeftTheConfiguration(t *testing.T) {
	t.Parallel()
	a := akintest.Serve(t, "")
	a.Settle("received", 0)
	a.Stop()
	a.Configure(fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q", t.TempDir()))
	a.Start()
	if archives := a.Status().Archives; len(archives) != 1 {
		t.Errorf("the archives are %+v", archives)
	}
}
