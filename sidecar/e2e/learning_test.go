package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestSiteTrainsItsOwnModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	count := 0
	store := func(img dicomio.Dataset) string {
		count++
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
		return akintest.UID(img)
	}
	unlabelled := func(seed int) dicomio.Dataset {
		img := akintest.Phantom(0, seed)
		img.Delete(tag.BodyPartExamined, tag.ViewPosition, tag.AnatomicRegionSequence, tag.SeriesDescription)
		return img
	}
	a := akintest.Serve(t, "[learning]\nmin_images = 81\n"+folderArchive(dir))
	waited := store(unlabelled(100))
	wrong := akintest.Phantom(0, 101)
	wrong.Set(tag.BodyPartExamined, "KNEE")
	store(wrong)
	kinds := []int{0, hand, 3, 5}
	for n := range 80 {
		store(akintest.Phantom(kinds[n%len(kinds)], n))
	}
	testrig.Eventually(t, "a model", func() bool {
		return a.Record(waited).Annotation != nil && a.Record(akintest.UID(wrong)).Annotation != nil
	})

	// Until it is approved, the first model tags inside Akin only.
	early := store(unlabelled(102))
	record := a.Record(early)
	if record.Held.Reason != "model_unapproved" || record.Annotation.Code[9:12] != "500" {
		t.Fatalf("got %+v, %+v", record.Annotation, record.Held)
	}
	neighbour := a.Record(early).Annotation.Neighbours[0]
	if neighbour.Instance == nil || !strings.HasPrefix(neighbour.Instance.Patient.ID, "chest") {
		t.Errorf("the nearest example is %+v", neighbour)
	}
	rows := readCSV(t, a.Run("audit", "--format", "csv"))
	if len(rows) != 2 || rows[1][0] != akintest.UID(wrong) || rows[1][4] != "KNEE" {
		t.Errorf("the audit lists %q", rows)
	}
	a.Run("model", "approve")
	late := store(unlabelled(103))
	if status := a.Settle("main", count); status.ReportsSent != 1 || a.Record(late).Report == nil {
		t.Fatalf("only the image that came after the approval is due a report: %+v", status)
	}

	// The correction is learnt from; the model's own three answers are not.
	a.Run("correct", waited, "1113-110-500-000")
	models := akintest.RunJSON[api.Models](a, "model", "train").Models
	if len(models) != 2 || models[0].Images != 81 || models[1].Images != 82 || !models[1].Check.Passed {
		t.Fatalf("got %+v, %+v", models[0], models[len(models)-1])
	}
	for _, version := range []string{"2", "1"} {
		a.Run("model", "use", version)
		testrig.Eventually(t, "new tags", func() bool { return a.Record(late).Annotation.Model == "site-"+version })
	}
	a.Stop()
	a.Start()
	if status := a.Status(); status.Model != "site-1" || len(folderReports(t, dir)) != 2 {
		t.Errorf("after a rollback: model %s, %d reports", status.Model, len(folderReports(t, dir)))
	}
}

func TestModelThatLearntNothingIsNotPromoted(t *testing.T) {
	t.Parallel()
	a := akintest.Install(t, "[learning]\nmin_images = 40")
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 48 {
		img := akintest.Phantom(n%4, n)
		img.Set(tag.BodyPartExamined, phantom.Kinds[1+random.IntN(5)].BodyPart)
		img.Delete(tag.ViewPosition, tag.AnatomicRegionSequence, tag.SeriesDescription)
		path := testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
		if n == 0 {
			a.Run("import", path)
			if result := a.Command("model", "train"); result.Code != 1 || !strings.Contains(result.Stderr, "needs 40") {
				t.Errorf("with one image: %+v", result)
			}
		}
	}
	a.Run("import", dir)
	model := akintest.RunJSON[api.Models](a, "model", "train").Models[0]
	if model.Active || model.Check.Passed {
		t.Errorf("got %+v", model)
	}
	if status := a.Run("status"); !strings.Contains(status, "not promoted") {
		t.Errorf("status:\n%s", status)
	}
}

func TestModelDoesNotVouchForTheHeaderThatItLearntAPictureFrom(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := akintest.Install(t, "[learning]\nmin_images = 40\nautomatic = false\n"+folderArchive(dir))
	// Its header is all that the model can know of this kind of picture.
	misnamed := func() dicomio.Dataset {
		img := akintest.Phantom(3, 1)
		img.Set(tag.BodyPartExamined, "ELBOW")
		img.Delete(tag.ViewPosition, tag.AnatomicRegionSequence)
		testrig.WriteFile(t, dir, akintest.UID(img), akintest.Encode(t, img))
		return img
	}
	copies := []dicomio.Dataset{misnamed(), misnamed()}
	originals := make([]dicomio.Dataset, 40)
	for n := range originals {
		originals[n] = akintest.Phantom([]int{hand, 0}[n%2], n)
		testrig.WriteFile(t, dir, fmt.Sprint(n), akintest.Encode(t, originals[n]))
	}
	a.Start()
	a.Settle("main", 42)
	a.Run("model", "train")
	tagOf := func(img dicomio.Dataset) *api.Annotation {
		testrig.Eventually(t, "a tag", func() bool { return a.Record(akintest.UID(img)).Annotation != nil })
		return a.Record(akintest.UID(img)).Annotation
	}
	check := func(img dicomio.Dataset) {
		t.Helper()
		if got := tagOf(img); got.PixelCode[9:11] == "44" || got.Confidence > 0.5 {
			t.Errorf("it is %s with a confidence of %.2f", got.PixelCode, got.Confidence)
		}
	}
	for _, img := range append(copies, misnamed()) {
		check(img)
	}
	// A correction belongs to the picture, and so shows on a later copy. The model has not learnt it yet.
	a.Run("correct", akintest.UID(copies[0]), "1113-120-200-700")
	if got := tagOf(misnamed()); got.PixelCode[9:11] == "44" || got.Code != "1113-120-200-700" {
		t.Errorf("a later copy is %s, and from its pixels %s", got.Code, got.PixelCode)
	}

	// A copy under another header is audited afresh.
	renamed := akintest.Phantom(0, 39)
	renamed.Set(tag.BodyPartExamined, "HAND")
	renamed.Delete(tag.AnatomicRegionSequence)
	testrig.WriteFile(t, dir, "renamed", akintest.Encode(t, renamed))
	if got := tagOf(renamed); len(got.Contradictions) == 0 {
		t.Errorf("a chest passes for a hand: %+v", got)
	}

	// An archive that merges two patients deletes their images and stores them under new UIDs.
	moved := akintest.Phantom(0, 1)
	heldOut := tagOf(originals[1])
	if err := os.Remove(filepath.Join(dir, "1")); err != nil {
		t.Fatal(err)
	}
	testrig.Eventually(t, "the original to go", func() bool { return gone(a, originals[1]) })
	testrig.WriteFile(t, dir, "moved", akintest.Encode(t, moved))
	if got := tagOf(moved); got.PixelCode != heldOut.PixelCode || got.Confidence != heldOut.Confidence {
		t.Errorf("%s at %v has become %s at %v", heldOut.PixelCode, heldOut.Confidence, got.PixelCode, got.Confidence)
	}

	// A held-out answer is of a picture, not of its record.
	replaced := akintest.Phantom(hand, 100)
	replaced.Copy(originals[39], tag.StudyInstanceUID, tag.SeriesInstanceUID, tag.SOPInstanceUID)
	testrig.WriteFile(t, dir, "39", akintest.Encode(t, replaced))
	testrig.Eventually(t, "the new picture's tag", func() bool { return tagOf(replaced).PixelCode[9] == '4' })
	a.Run("model", "approve")
	a.Run("report", "--archive", "main")
	if tagOf(replaced).PixelCode[9] != '4' {
		t.Errorf("the hand is now %s", tagOf(replaced).PixelCode)
	}
}
