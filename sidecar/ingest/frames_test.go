package ingest_test

import (
	"errors"
	"image"
	"slices"
	"testing"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

var ama = record.Editor{Name: "Ama"}

// recording returns an image of three frames that are as alike as those of a video.
func recording(uid, patient string) dicomio.Dataset {
	first, _ := cervix.New(1)
	frames := []*image.RGBA{first}
	for n := 1; n < 3; n++ {
		frame := &image.RGBA{Pix: slices.Clone(first.Pix), Stride: first.Stride, Rect: first.Rect}
		frame.Pix[0] += uint8(n)
		frames = append(frames, frame)
	}
	options := phantom.Options{InstanceUID: uid, PatientID: patient, StudyUID: uid + ".1", StudyDescription: "Colposcopy"}
	return phantom.WrapFrames(frames, options)
}

func markingsOf(s *sitetest.Site, i *record.Instance) []*record.Marking {
	known, err := s.Cervigrams.Case(s.Context(), i)
	s.Must(err)
	return known.Markings
}

// checkReportOnFrame checks that one report waits, which replaces none and marks only one frame.
func checkReportOnFrame(s *sitetest.Site, frame int) {
	s.Helper()
	due := s.DueReports()
	if len(due) != 1 || len(due[0].Predecessors) != 0 {
		s.Fatalf("the reports that are due are %+v", due)
	}
	file, err := s.Store.ReportObject(s.Context(), due[0].ID)
	s.Must(err)
	object, err := dicomio.Parse(file)
	s.Must(err)
	drawings, err := intake.Drawings(object, func(string) bool { return true })
	s.Must(err)
	for n := 1; n <= 3; n++ {
		if isMarked := drawings[0].OnFrame(n) != nil; isMarked != (n == frame) {
			s.Errorf("the report on frame %d marks frame %d: %v", frame, n, isMarked)
		}
	}
}

func TestEachFrameKeepsItsOwnWorkAndReports(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	drawn := sitetest.Image{Seed: 1}.Marking()
	i := s.Add(recording("2.1", "P"))
	i = s.Changed(s.Cervigrams.Mark(ctx, i, drawn, ama))
	i = s.Changed(s.Cervigrams.SetFindings(ctx, i, record.Findings{Histology: "CIN2"}, ama))
	checkReportOnFrame(s, 1)
	s.SendReports()
	onFirst := i

	i = s.Changed(s.Ingest.ChooseFrame(ctx, i, 3, ama))
	if len(markingsOf(s, i)) != 0 || len(s.DueReports()) != 0 || i.Findings["histology"].Category != "CIN2" {
		t.Fatalf("frame 3 has the markings %v and the findings %v", markingsOf(s, i), i.Findings)
	}
	if _, err := s.Cervigrams.Mark(ctx, onFirst, drawn, ama); err == nil {
		t.Error("what was drawn on frame 1 is saved on frame 3")
	}
	s.Changed(s.Cervigrams.Mark(ctx, i, cervigram.Marking{OS: drawn.OS}, ama))
	checkReportOnFrame(s, 3)
	s.SendReports()
	i = s.Find("2.1")
	s.Must(s.Catalogue.DeleteAbsentWork(ctx, time.Now().AddDate(100, 0, 0)))

	for _, frame := range []int{1, 2, 3, 1} {
		i = s.Changed(s.Ingest.ChooseFrame(ctx, i, frame, ama))
		var regions []int
		for _, m := range markingsOf(s, i) {
			regions = append(regions, len(m.Marking.Regions))
		}
		want := map[int][]int{1: {len(drawn.Regions)}, 3: {0}}[frame]
		if !slices.Equal(regions, want) || len(s.DueReports()) != 0 {
			t.Errorf("frame %d has markings with %v regions, and %d reports are due", frame, regions, len(s.DueReports()))
		}
	}
	if _, err := s.Ingest.ChooseFrame(ctx, i, 4, ama); !errors.Is(err, intake.NoSuchFrame{Frame: 4, Frames: 3}) {
		t.Errorf("frame 4 gives %v", err)
	}
}

func TestTheChosenFrameFollowsAnImageToANewUID(t *testing.T) {
	s := sitetest.New(t)
	i := s.Changed(s.Ingest.ChooseFrame(t.Context(), s.Add(recording("2.1", "P")), 2, ama))
	s.Changed(s.Cervigrams.Mark(t.Context(), i, sitetest.Image{Seed: 1}.Marking(), ama))
	s.Remove("2.1")

	s.Archived(recording("2.2", "Q"))
	s.Reconcile()
	i = s.Find("2.2")
	if i.FrameChoice.Frame() != 2 || len(markingsOf(s, i)) != 1 {
		t.Errorf("the image shows frame %d, with %d markings", i.FrameChoice.Frame(), len(markingsOf(s, i)))
	}
}

func TestAnArchivesDrawingShowsOnlyOnItsFrame(t *testing.T) {
	s := sitetest.New(t)
	i := s.Add(recording("2.1", "P"))
	drawn := sitetest.Image{Seed: 1}.Marking()
	drawing := &record.Drawing{ImageUID: "2.1", PatientID: "P", OnLaterFrames: map[int]*cervigram.Marking{2: &drawn}}
	drawing.Object.SOPInstanceUID = "3.1"
	origin := catalogue.Origin{Archive: sitetest.ArchiveName}
	s.Must(s.Cervigrams.SetDrawings(t.Context(), origin, "3.1", []*record.Drawing{drawing}))
	for _, frame := range []int{1, 2, 3} {
		i = s.Changed(s.Ingest.ChooseFrame(t.Context(), i, frame, ama))
		if isMarked := len(markingsOf(s, i)) > 0; isMarked != (frame == 2) {
			t.Errorf("frame %d is marked: %v", frame, isMarked)
		}
	}
}
