package box

import (
	"fmt"
	"image"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/features/box"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// place is a box in the image with a UID.
type place struct {
	uid string
	box image.Rectangle
}

func (p place) parameter() string {
	return fmt.Sprintf("%d,%d,%d,%d", p.box.Min.X, p.box.Min.Y, p.box.Dx(), p.box.Dy())
}

func expectFirst(t *testing.T, results api.Results, want place) {
	t.Helper()
	first := results.Results[0]
	found := first.Box
	size := image.Pt(found.Columns, found.Rows)
	pixels := image.Rect(found.X, found.Y, found.X+found.Width, found.Y+found.Height)
	if first.SOPInstanceUID != want.uid || box.RectOf(pixels, size).Overlap(box.RectOf(want.box, size)) < 0.9 {
		t.Errorf("the first is %s at %+v, want %v", first.SOPInstanceUID, *found, want)
	}
}

func TestSearchByBox(t *testing.T) {
	// It takes a model of the default method to find a turn.
	model := filepath.Join(t.TempDir(), "phantoms.akin")
	akintest.Run(t, "train", "--labels", akintest.PhantomLabels(t, 4), "--out", model, "--encoder", "none")
	akin := akintest.Serve(t, fmt.Sprintf("model = %q", model))
	dir := t.TempDir()
	write := func(uid string, picture *image.Gray) []byte {
		file := akintest.Encode(t, phantom.Wrap(picture, phantom.Options{InstanceUID: uid, PatientID: uid}))
		testrig.WriteFile(t, dir, uid+".dcm", file)
		return file
	}
	// The hand is 384 pixels wide and 512 high. Another patient has the same one lying on its side.
	hand := phantom.Draw(phantom.Kinds[2], 100)
	upright := place{uid: "1.1", box: image.Rect(70, 250, 200, 350)}
	turned := place{uid: "1.2", box: image.Rect(162, 70, 262, 200)}
	write(upright.uid, hand)
	turnedFile := write(turned.uid, radiograph.QuarterRight.Apply(hand))
	write("1.3", phantom.Draw(phantom.Kinds[2], 101))
	write("1.4", phantom.Draw(phantom.Kinds[0], 102))
	photograph, _ := cervix.New(1)
	cervigram := phantom.WrapPhotograph(photograph, phantom.Options{InstanceUID: "1.5", StudyDescription: "Colposcopy"})
	testrig.WriteFile(t, dir, "cervigram.dcm", akintest.Encode(t, cervigram))
	akin.Run("import", dir)

	similar := func(query place) api.Results {
		return akintest.Call[api.Results](akin, "GET /instances/"+query.uid+"/similar?box="+query.parameter(), nil)
	}

	t.Run("a turn of the query or of a case is allowed for", func(t *testing.T) {
		expectFirst(t, similar(upright), turned)
		expectFirst(t, similar(turned), upright)
		expectFirst(t, akintest.Call[api.Results](akin, "POST /search?box="+turned.parameter(), turnedFile), upright)
	})

	t.Run("the command line", func(t *testing.T) {
		expectFirst(t, akintest.RunJSON[api.Results](akin, "search", upright.uid, "--box", upright.parameter()), turned)
		table := akin.Run("search", dir+"/1.1.dcm", "--box", upright.parameter(), "--format", "csv")
		if !strings.Contains(table, ",box,mirrored\n") {
			t.Errorf("the table lacks the places:\n%s", table)
		}
	})

	t.Run("marked cases refine it, and the others keep their places", func(t *testing.T) {
		found := akintest.Call[api.Results](akin, "GET /instances/1.1/similar?less=1.3&box="+upright.parameter(), nil)
		expectFirst(t, found, turned)
		if len(found.Results) != 2 {
			t.Errorf("got %d results, want those that are not marked", len(found.Results))
		}
	})

	t.Run("without a box there is no place", func(t *testing.T) {
		first := akintest.Call[api.Results](akin, "GET /instances/1.1/similar", nil).Results[0]
		if first.Box != nil {
			t.Errorf("got %+v", first.Box)
		}
	})

	t.Run("a box that cannot be used is refused with the reason", func(t *testing.T) {
		const malformed, outside = "X,Y,WIDTH,HEIGHT", "384 pixels wide and 512 high"
		for request, reason := range map[string]string{
			"1.1/similar?box=1,2,3":          malformed,
			"1.1/similar?box=1,2,3,4,5":      malformed,
			"1.1/similar?box=10,10,0,5":      malformed,
			"1.1/similar?box=50,50,-20,-20":  malformed,
			"1.1/similar?box=NaN,0,5,5":      malformed,
			"1.1/similar?box=0,0,1e30,5":     malformed,
			"1.1/similar?box=-1,0,5,5":       outside,
			"1.1/similar?box=300,400,85,100": outside,
			"1.5/similar?box=0,0,5,5":        "a box is for radiographs",
		} {
			answer := akin.Try("GET /instances/"+request, nil)
			if answer.Status != http.StatusBadRequest || !strings.Contains(string(answer.Body), reason) {
				t.Errorf("%s: got %d %s", request, answer.Status, answer.Body)
			}
		}
	})

	t.Run("any box within the image is answered", func(t *testing.T) {
		for parameters, want := range map[string]int{
			"box=0,0,384,512":                3,
			"box=383,511,1,1":                3,
			"box=10.4,20.5,99.9,50&k=1":      1,
			"box=0,0,50,50&own_patient=true": 3,
			"box=0,0,50,50&from=2999-01-01":  0,
			"box=0,0,50,50&k=100&code=*-*-4": 2,
		} {
			found := akintest.Call[api.Results](akin, "GET /instances/1.1/similar?"+parameters, nil)
			if len(found.Results) != want {
				t.Errorf("%s: got %d results, want %d", parameters, len(found.Results), want)
			}
		}
	})
}
