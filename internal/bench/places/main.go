// Command places measures, through a server, whether a small box finds the corresponding place among radiographs of
// every body part. The queries are the IRMA images of the parts that only a few images show.
package main

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/box"
	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/labels"
)

const (
	// Settings were chosen on the folds before firstUntouchedFold.
	firstUntouchedFold = "3"
	// A body part is rare if from fewest to most images show it.
	fewest, most = 4, 30
	// shown is the number of results whose body part is scored.
	shown = 3
	// Two boxes are at the same place if they overlap by more than leastOverlap.
	leastOverlap = 0.5
	// enlargement takes an IRMA image to the size of one from a large detector.
	enlargement = 6
)

// radiograph is a stored image.
type radiograph struct {
	uid     string
	picture *image.Gray
	// part is the first two positions of the anatomy.
	part string
	fold string
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin := akintest.Install(t, "")
	radiographs := importIRMA(t, akin)
	akin.Start()
	partOf := map[string]string{}
	imagesOf := map[string]int{}
	for _, r := range radiographs {
		partOf[r.uid] = r.part
		imagesOf[r.part]++
	}

	var plain, byBox, roundTrip, copies share
	for n, query := range radiographs {
		isRare := imagesOf[query.part] >= fewest && imagesOf[query.part] <= most
		if query.fold < firstUntouchedFold || !isRare {
			continue
		}
		size := query.picture.Rect.Size()
		drawn := randomBox(size, n)
		for _, result := range similar(akin, query.uid, "")[:shown] {
			plain.add(partOf[result.SOPInstanceUID] == query.part)
		}
		found := similar(akin, query.uid, boxParameter(drawn, size))[:shown]
		for _, result := range found {
			byBox.add(partOf[result.SOPInstanceUID] == query.part)
		}
		if first := found[0]; partOf[first.SOPInstanceUID] == query.part {
			back := similar(akin, first.SOPInstanceUID, "k=100&"+boxParameter(placeIn(first), sizeOf(first)))
			roundTrip.add(hasPlace(back, query.uid, drawn))
		}

		reframing := corpus.NewReframing(n)
		large := corpus.Scale(reframing.Image(query.picture), size.Mul(enlargement))
		route := "POST /search?k=1&" + boxParameter(reframing.Rect(drawn), large.Rect.Size())
		file := akintest.Encode(t, phantom.Wrap(large, phantom.Options{PatientID: "another"}))
		copies.add(hasPlace(akintest.Call[api.Results](akin, route, file).Results, query.uid, drawn))
	}

	rig.Table("a small box in a rare body part", "folds 3 and 4")
	rig.Row("the first three results show the same part", byBox)
	rig.Row("the same, for the plain search", plain)
	rig.Row("the place in the first result, if of the same part, leads back to the box", roundTrip)
	rig.Row("a large, shifted, scaled and perhaps mirrored copy finds its original first, and the place", copies)
}

// importIRMA stores each IRMA image as that of a patient of its own.
func importIRMA(t testing.TB, akin *akintest.Akin) (radiographs []radiograph) {
	rows, err := labels.Read(testrig.Data(t, "irma", "labels.csv"))
	rig.Check(t, err)
	folder := t.TempDir()
	for n, row := range rows {
		img, err := intake.Load(row.Path)
		rig.Check(t, err)
		r := radiograph{uid: fmt.Sprint("2.25.", n+1), picture: img.Grey, fold: row.Fold}
		r.part = row.Code[irma.Anatomy][:2]
		object := phantom.Wrap(r.picture, phantom.Options{InstanceUID: r.uid, PatientID: r.uid})
		testrig.WriteFile(t, folder, r.uid+".dcm", akintest.Encode(t, object))
		radiographs = append(radiographs, r)
	}
	akin.Run("import", folder)
	return radiographs
}

// randomBox returns a square whose side is a tenth to a fifth of the image's longer side, somewhere about its middle.
func randomBox(size image.Point, seed int) box.Rect {
	random := rand.New(rand.NewPCG(uint64(seed), 3))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	centre := image.Pt(int(between(0.3, 0.7)*float64(size.X)), int(between(0.25, 0.75)*float64(size.Y)))
	halfSide := int(between(0.05, 0.1) * float64(max(size.X, size.Y)))
	square := image.Rectangle{Min: centre, Max: centre}.Inset(-halfSide)
	return box.RectOf(square.Intersect(image.Rectangle{Max: size}), size)
}

func boxParameter(r box.Rect, size image.Point) string {
	pixels := r.Pixels(size)
	return fmt.Sprintf("box=%d,%d,%d,%d", pixels.Min.X, pixels.Min.Y, pixels.Dx(), pixels.Dy())
}

func similar(akin *akintest.Akin, uid, parameters string) []api.Result {
	return akintest.Call[api.Results](akin, "GET /instances/"+uid+"/similar?"+parameters, nil).Results
}

func sizeOf(result api.Result) image.Point { return image.Pt(result.Box.Columns, result.Box.Rows) }

func placeIn(result api.Result) box.Rect {
	b := result.Box
	return box.RectOf(image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height), sizeOf(result))
}

// hasPlace tells whether an image is among the results, with its box at a certain place.
func hasPlace(results []api.Result, uid string, place box.Rect) bool {
	return slices.ContainsFunc(results, func(result api.Result) bool {
		return result.SOPInstanceUID == uid && placeIn(result).Overlap(place) > leastOverlap
	})
}

// share counts how often something was so.
type share struct{ so, all int }

func (s *share) add(isSo bool) {
	s.all++
	if isSo {
		s.so++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%.0f%% of %d", 100*float64(s.so)/float64(s.all), s.all)
}
