package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/akin/dimse"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

func TestFullDiskRefusesNewWorkAndRecovers(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	a := akintest.Install(t, fmt.Sprintf(`model = %q
		report_threshold = 0
		[archives.main]
		kind = 'orthanc'
		url = %q
		write_reports = true
		forward = true`, akintest.PhantomModel(t), pacs.URL))
	err := os.Mkdir(a.Data(), 0o700)
	if err == nil {
		err = syscall.Mount("tmpfs", a.Data(), "tmpfs", 0, "size=64m")
	}
	if err != nil {
		testrig.Missing(t, "the right to mount a small file system: "+err.Error())
	}
	t.Cleanup(func() {
		a.Stop()
		_ = syscall.Unmount(a.Data(), syscall.MNT_DETACH)
	})
	a.Start()
	first := akintest.Phantom(0, 0)
	pacs.Store(akintest.Encode(t, first))
	a.Settle("main", 1)

	ballast := filepath.Join(a.Data(), "ballast")
	if err := os.WriteFile(ballast, make([]byte, 64<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	pushed := akintest.Phantom(1, 0)
	err = akintest.CStore(t, a.DICOM(), "CR1", pushed)
	refusal, refused := errors.AsType[*dimse.StatusError](err)
	if !refused || refusal.Status != dimse.OutOfResources {
		t.Errorf("C-STORE on a full disk: %v", refusal)
	}
	for n := range 20 {
		pacs.Store(akintest.Encode(t, akintest.Phantom(n%7, n+1)))
	}
	testrig.Eventually(t, "Akin to meet the full disk", func() bool {
		return strings.Contains(a.Log.String(), "Akin keeps trying")
	})
	a.Record(akintest.UID(first))

	if err := os.Remove(ballast); err != nil {
		t.Fatal(err)
	}
	if err := akintest.CStore(t, a.DICOM(), "CR1", pushed); err != nil {
		t.Fatal(err)
	}
	if status := a.Settle("main", 22); status.Failed != 0 || len(pacs.Reports()) != 22 {
		t.Errorf("%d reports, %+v", len(pacs.Reports()), status)
	}
}
