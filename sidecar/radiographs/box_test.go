package radiographs_test

import (
	"database/sql"
	"errors"
	"image"
	"os"
	"path/filepath"
	"testing"

	"example.com/akin/dicomio"
	"example.com/akin/features/box"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// handPicture is 384 pixels wide and 512 high.
func handPicture(seed uint64) *image.Gray { return phantom.Draw(phantom.Kinds[2], seed) }

// thumbSide is a part of a handPicture that is off its centre.
var thumbSide = image.Rect(70, 250, 200, 370)

// ofOwnPatient wraps a picture, with its UID as its patient's ID.
func ofOwnPatient(uid string, picture *image.Gray) dicomio.Dataset {
	return phantom.Wrap(picture, phantom.Options{InstanceUID: uid, PatientID: uid})
}

// enlarged returns a picture with each pixel repeated in both directions.
func enlarged(picture *image.Gray, times int) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: picture.Rect.Size().Mul(times)})
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			out.SetGray(x, y, picture.GrayAt(x/times, y/times))
		}
	}
	return out
}

func searchByBox(s *sitetest.Site, query *record.Instance, within image.Rectangle) []radiographs.Match {
	s.Helper()
	matches, err := s.Radiographs.Similar(s.Context(), query, record.Query{K: 5, Box: &within})
	s.Must(err)
	return matches
}

func expectPlace(t *testing.T, match radiographs.Match, uid string, want radiographs.Place) {
	t.Helper()
	size := image.Pt(match.Image.Columns, match.Image.Rows)
	overlap := box.RectOf(match.Place.Box, size).Overlap(box.RectOf(want.Box, size))
	if match.Image.SOPInstanceUID != uid || overlap < 0.9 || match.Place.Mirrored != want.Mirrored {
		t.Errorf("found %+v in %s, want %+v in %s", *match.Place, match.Image.SOPInstanceUID, want, uid)
	}
}

func TestABoxAndItsPlaceAreInTheOriginalsPixels(t *testing.T) {
	s := sitetest.New(t)
	query := s.Add(ofOwnPatient("1.1", enlarged(handPicture(1), 2)))
	s.Add(ofOwnPatient("1.2", handPicture(2)))
	s.Add(ofOwnPatient("1.3", enlarged(radiograph.NewView(handPicture(1)).Mirrored().Image(), 3)))
	s.Add(sitetest.Image{UID: "1.4"}.Radiograph())

	matches := searchByBox(s, query, image.Rect(140, 500, 400, 740))
	if len(matches) != 3 || matches[2].Image.SOPInstanceUID != "1.4" {
		t.Fatalf("got %+v, want two hands and then the chest", matches)
	}
	expectPlace(t, matches[0], "1.3", radiographs.Place{Box: image.Rect(552, 750, 942, 1110), Mirrored: true})

	beyond := image.Rect(700, 500, 769, 600)
	_, err := s.Radiographs.Similar(t.Context(), query, record.Query{K: 5, Box: &beyond})
	if !errors.Is(err, radiographs.ErrBoxOutside) {
		t.Errorf("a box beyond the edge gave %v", err)
	}
}

func TestABoxFollowsPixelsThatAreReplaced(t *testing.T) {
	s := sitetest.New(t)
	query := s.Add(ofOwnPatient("1.1", handPicture(1)))
	s.Add(sitetest.Image{UID: "1.2", Patient: "1.2"}.Radiograph())
	replaced := s.Add(ofOwnPatient("1.2", handPicture(1)))
	match := searchByBox(s, query, thumbSide)[0]
	expectPlace(t, match, "1.2", radiographs.Place{Box: thumbSide})
	if match.Distance > 0.02 {
		t.Errorf("the same picture is at a distance of %v", match.Distance)
	}

	s.Remove("1.2")
	left, err := s.Store.Miniatures(t.Context(), []int64{replaced.ID})
	if err != nil || len(left) != 0 {
		t.Errorf("a removed image has left %d miniatures, %v", len(left), err)
	}
}

func TestImagesWithoutAMiniatureAreFoundAndGetOne(t *testing.T) {
	s := sitetest.New(t)
	query := s.Add(ofOwnPatient("1.1", handPicture(1)))
	s.Add(ofOwnPatient("1.2", handPicture(2)))
	damaged := s.Add(ofOwnPatient("1.3", handPicture(3)))
	s.Add(sitetest.Image{UID: "1.4"}.Cervigram())
	s.Must(os.Remove(filepath.Join(s.Config.Data, damaged.WorkingCopyName())))
	if matches := searchByBox(s, query, thumbSide); len(matches) != 2 {
		t.Fatalf("got %+v, want the image with a damaged working copy too, by its miniature", matches)
	}

	// This leaves the images as a version without miniatures stored them.
	db, err := sql.Open("sqlite", filepath.Join(s.Config.Data, store.FileName))
	s.Must(err)
	defer db.Close()
	_, err = db.Exec(`DELETE FROM miniatures`)
	s.Must(err)

	without := searchByBox(s, query, thumbSide)
	s.Must(s.Radiographs.AddMissingMiniatures(t.Context()))
	with := searchByBox(s, query, thumbSide)
	if len(without) != 1 || len(with) != 1 || *with[0].Place != *without[0].Place {
		t.Errorf("got %+v without miniatures, and %+v with them", without, with)
	}
	lacking, err := s.Store.RadiographsWithoutMiniature(t.Context(), 100, 100)
	if err != nil || len(lacking) != 1 || lacking[0] != damaged.ID {
		t.Errorf("%v lack a miniature, want only the damaged %d; %v", lacking, damaged.ID, err)
	}
	if s.Archive.Fetches() != 0 {
		t.Error("an image was fetched again")
	}
}
