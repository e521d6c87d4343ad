package routes

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"testing"

	"golang.org/x/image/draw"

	"example.com/akin/dicomio"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/api"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// These are places in phantom.Kinds.
const (
	frontalChest = 0
	hand         = 2
)

// withModel starts a configuration. The model is too small to be sure of anything, so every answer counts.
func withModel(t *testing.T) string {
	return fmt.Sprintf("model = %q\nreport_threshold = 0\n", akintest.PhantomModel(t))
}

func orthancArchive(pacs *testrig.Orthanc) string {
	return fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\n", pacs.URL)
}

func chestRoute(name, url string) string {
	return fmt.Sprintf("[[routes]]\nname = %q\nshows = 'chest frontal'\nurl = %q\nae_title = 'AI'\n", name, url)
}

// store stores an image in Orthanc, and returns its UID.
func store(t *testing.T, pacs *testrig.Orthanc, object dicomio.Dataset) string {
	t.Helper()
	pacs.Store(akintest.Encode(t, object))
	return akintest.UID(object)
}

// destination returns the state of a destination, such as "route/ai".
func destination(a *akintest.Akin, name string) api.DestinationStatus {
	for _, status := range a.Status().Destinations {
		if status.Name == name {
			return status
		}
	}
	return api.DestinationStatus{}
}

// awaitEmpty waits until nothing is pending for a destination, and returns its state.
func awaitEmpty(t *testing.T, a *akintest.Akin, name string) api.DestinationStatus {
	t.Helper()
	testrig.Eventually(t, "the queue of "+name+" to drain", func() bool { return destination(a, name).Pending == 0 })
	return destination(a, name)
}

// expectOnceEach checks that storescp has one copy of each of some images, and nothing else.
func expectOnceEach(t *testing.T, scp *storescp.Server, uids ...string) {
	t.Helper()
	received := scp.Received()
	got := slices.Sorted(maps.Keys(received))
	if !slices.Equal(got, slices.Sorted(slices.Values(uids))) {
		t.Errorf("storescp has %q, want %q", got, uids)
	}
	for uid, copies := range received {
		if len(copies) > 1 {
			t.Errorf("storescp has %d copies of %s", len(copies), uid)
		}
	}
}

// smallImage returns a radiograph that is quick to handle. Each kind and seed is another picture and another patient.
func smallImage(kind, seed int) dicomio.Dataset {
	full := phantom.Draw(phantom.Kinds[kind], uint64(seed))
	small := image.NewGray(image.Rectangle{Max: full.Rect.Max.Div(4)})
	draw.BiLinear.Scale(small, small.Rect, full, full.Rect, draw.Src, nil)
	options := phantom.Kinds[kind].Options()
	options.PatientID = fmt.Sprint(kind, "-", seed)
	return phantom.Wrap(small, options)
}

func cervigramOf(patient string) dicomio.Dataset {
	photograph, _ := cervix.New(1)
	return phantom.WrapPhotograph(photograph, phantom.Options{PatientID: patient, StudyDescription: "Colposcopy"})
}
