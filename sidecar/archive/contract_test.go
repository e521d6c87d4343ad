package archive

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openArchive(t *testing.T, cfg config.Archive) Archive {
	t.Helper()
	all := config.Default()
	all.Data = t.TempDir()
	all.Archives = map[string]*config.Archive{"main": &cfg}
	must(t, all.Complete("."))
	db, err := store.Open(t.Context(), filepath.Join(all.Data, store.FileName))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return Open(&cfg, db.Notes("test"))
}

// newObject returns the name and the file of an object in a new series of a study.
func newObject(t *testing.T, study, modality string) (event.Instance, []byte) {
	t.Helper()
	var ds dicomio.Dataset
	ds.Set(tag.PatientID, "P")
	ds.Set(tag.Modality, modality)
	ds.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.88.22") // Enhanced SR
	ds.Set(tag.StudyInstanceUID, study)
	ds.Set(tag.SeriesInstanceUID, dicomio.NewUID())
	ds.Set(tag.SOPInstanceUID, dicomio.NewUID())
	file, err := dicomio.Encode(ds)
	must(t, err)
	return intake.Name(ds), file
}

// proxyTo returns the address of a proxy before Orthanc, which answers each POST itself.
func proxyTo(t *testing.T, pacs *testrig.Orthanc, post func(w http.ResponseWriter)) string {
	t.Helper()
	target, err := url.Parse(pacs.URL)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			post(w)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestEveryKindListsHoldsAndFetchesItsReports(t *testing.T) {
	port := testrig.FreePort(t)
	pacs := testrig.StartOrthanc(t, testrig.OrthancNode(port, testrig.FreePort(t), nil))
	remote := []config.Archive{
		{Kind: config.Orthanc, URL: pacs.URL},
		{Kind: config.DICOMweb, URL: pacs.URL + "/dicom-web"},
		{Kind: config.DIMSE, URL: fmt.Sprint("dicom://127.0.0.1:", port), AETitle: "ORTHANC"},
	}
	for _, cfg := range append(remote, config.Archive{Kind: config.Folder, Path: t.TempDir()}) {
		a := openArchive(t, cfg)
		study := dicomio.NewUID()
		if got, err := a.ReportsIn(t.Context(), study); len(got) > 0 || err != nil {
			t.Errorf("%s, an unknown study: %v, %v", cfg.Kind, got, err)
		}
		_, image := newObject(t, study, "CR")
		must(t, Forward(t.Context(), a, image))
		var want []event.Instance
		for range 2 {
			name, file := newObject(t, study, "SR")
			must(t, a.Store(t.Context(), file))
			want = append(want, name)
		}

		got, err := a.ReportsIn(t.Context(), study)
		if err != nil || len(got) != 2 || !slices.Contains(got, want[0]) || !slices.Contains(got, want[1]) {
			t.Errorf("%s: got %v, %v; want %v", cfg.Kind, got, err, want)
		}
		held, err := a.Holds(t.Context(), want[0])
		_, fetchErr := a.Fetch(t.Context(), want[0])
		if !held || errors.Join(err, fetchErr) != nil {
			t.Errorf("%s: held is %t, with %v and %v", cfg.Kind, held, err, fetchErr)
		}
	}

	pacs.Stop(syscall.SIGKILL)
	unmounted := config.Archive{Kind: config.Folder, Path: filepath.Join(t.TempDir(), "absent")}
	for _, cfg := range append(remote, unmounted) {
		if _, err := openArchive(t, cfg).ReportsIn(t.Context(), "1.2"); err == nil {
			t.Errorf("%s: an outage gives an empty list", cfg.Kind)
		}
	}
}

func TestAnEmptyAnswerCountsOnlyIfTheArchiveHoldsTheObject(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	address := proxyTo(t, pacs, func(http.ResponseWriter) {})
	a := openArchive(t, config.Archive{Kind: config.Orthanc, URL: address})
	_, file := newObject(t, "1.2", "SR")
	if err := a.Store(t.Context(), file); err == nil {
		t.Error("an object that the proxy dropped counts as stored")
	}
	pacs.Store(file)
	must(t, a.Store(t.Context(), file))
}

func TestOrthancsCountTellsOfDeletionsAndOfNothingElse(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	a := openArchive(t, config.Archive{Kind: config.Orthanc, URL: pacs.URL}).(orthancArchive)
	poll := func() {
		_, err := a.Poll(t.Context(), func(Changes) error { return nil })
		must(t, err)
	}
	add := func() string {
		_, file := newObject(t, "1.2", "CT")
		return pacs.Store(file)
	}
	expect := func(when string, want bool) {
		t.Helper()
		if got, err := a.MayHaveDeleted(t.Context()); got != want || err != nil {
			t.Errorf("%s: got %t, %v", when, got, err)
		}
	}
	older := add()
	poll()
	expect("at first", true)
	add()
	expect("after an arrival that the feed has yet to read", false)
	poll()
	expect("once it has", false)

	pacs.Do(http.MethodDelete, "/instances/"+older, nil, nil)
	add()
	poll()
	expect("after a deletion and an arrival", true)
	expect("after nothing more", false)

	brief := add()
	poll()
	pacs.Do(http.MethodDelete, "/instances/"+brief, nil, nil)
	expect("after an instance came and went", true)
}

func TestMissingGetsPastACapAndARefusal(t *testing.T) {
	pacs := testrig.StartOrthanc(t, map[string]any{"LimitFindInstances": 2})
	var instances, want []event.Instance
	for n := range uidsPerFind + 1 {
		name, file := newObject(t, "1.2", "CR")
		instances = append(instances, name)
		if n%50 == 0 {
			pacs.Store(file)
		} else {
			want = append(want, name)
		}
	}
	readOnly := proxyTo(t, pacs, func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) })
	for _, address := range []string{pacs.URL, readOnly} {
		a := openArchive(t, config.Archive{Kind: config.Orthanc, URL: address}).(DeletionFinder)
		if got, err := a.Missing(t.Context(), instances); !slices.Equal(got, want) || err != nil {
			t.Errorf("%d of %d are missing, %v", len(got), len(want), err)
		}
	}
}
