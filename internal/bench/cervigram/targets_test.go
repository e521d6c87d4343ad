package main

import (
	"image"
	"math"
	"slices"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/annocerv"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/internal/testrig/decoy"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func annoCerv(t *testing.T) []annocerv.Photo { return must(annocerv.Read(testrig.Data(t, "annocerv"))) }

func TestNDCGDiscountsLateAndMissingResults(t *testing.T) {
	gains := []float64{0, 1, 0.5, 0, 0, 0, 0, 0, 0}
	got := ndcg([]cervigram.Result{{ID: 0}, {ID: 1}}, gains)
	if want := (1 / math.Log2(3)) / (1 + 0.5/math.Log2(3)); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestTheDefaultRanksAtLeastAsWellAsTheRHistogram(t *testing.T) {
	lesions := must(generatedLesions(0, 250))
	gains := relevance(lesions, 135)
	ours := must(rank(lesions, gains, cervigram.Polar))
	theirs := must(rank(lesions, gains, cervigram.RHistogram))
	if ours.ndcg < theirs.ndcg {
		t.Errorf("nDCG@8 is %.3f, and the R-Histogram's %.3f", ours.ndcg, theirs.ndcg)
	}
}

// Real local lesions are judged by the hour instead. Few others overlap them, so overlap would reward a list of rings.
func TestRealRingsAreRankedByTheirOverlap(t *testing.T) {
	lesions := must(realLesions(annoCerv(t)))
	got := must(rank(lesions, relevance(lesions, len(lesions)), cervigram.Polar))
	if got.ringNDCG < 0.97 {
		t.Errorf("nDCG@8 is %.3f", got.ringNDCG)
	}
}

func TestACircleFindsALocalLesionWithinAnHourAndARingFindsARing(t *testing.T) {
	photos := annoCerv(t)
	all := must(describeAll(photos))
	circles := must(drawCircles(annocerv.OnePerPatient(annocerv.Recommended(photos))[:12]))
	_, rings := outlinedQueries(all)
	for name, weights := range map[string]cervigram.Cues{"location only": locationOnly, "the default weights": {}} {
		if got := mean(must(firstIsRight(all, circles, weights, withinAnHour))); got < 0.95 {
			t.Errorf("%s: %.3f of the circles find a local lesion within an hour first", name, got)
		}
		if got := mean(must(firstIsRight(all, rings, weights, isRing))); got < 0.99 {
			t.Errorf("%s: %.3f of the rings find a ring first", name, got)
		}
	}
}

func TestACircleFindsItsHourAmongManyCases(t *testing.T) {
	testrig.Slow(t)
	cases := must(newCollection()).cases
	circles := must(drawCircles(annocerv.Recommended(annoCerv(t))[:2]))
	if got := mean(must(firstIsRight(cases, circles, cervigram.Cues{}, withinAnHour))); got < 0.95 {
		t.Errorf("%.3f of the circles find a local lesion within an hour first", got)
	}
}

func TestAnotherFrameOfThePatientUsuallyComesFirst(t *testing.T) {
	testrig.Slow(t)
	all := must(describeAll(annoCerv(t)))
	cues := mean(must(byCues(all, cervigram.Cues{})))
	look := mean(must(byLook(all)))
	if cues < 0.8 || look < 0.75 {
		t.Errorf("first in %.2f of queries by the four cues, and %.2f by overall look", cues, look)
	}
}

func TestProposalsBeatTheFixedDiscOnUnseenPatients(t *testing.T) {
	testrig.Slow(t)
	trials := must(newTrials(annocerv.Recommended(annoCerv(t)), nil))
	must(holdOut(trials, isTestPatient))
	s := scoreProposals(trials, isTestPatient)
	if got, disc := mean(s.dice), mean(s.discDice); got <= max(disc, 0.546) {
		t.Errorf("Dice is %.3f, and the disc's %.3f", got, disc)
	}
	if got := quantile(0.5, s.osError); got > 30 {
		t.Errorf("the os is %.0f pixels off", got)
	}
}

func TestRealPhotographsAreTakenForACervix(t *testing.T) {
	oneEach := slices.CompactFunc(annoCerv(t), func(a, b annocerv.Photo) bool { return a.Patient == b.Patient })
	if refusals := must(refusedPhotographs(oneEach)); len(refusals) > 0 {
		t.Error(refusals)
	}
}

func TestDecoysAreNotTakenForACervixButPhantomsAre(t *testing.T) {
	const count = 4
	for name, drawOne := range decoys {
		if n := countAccepted(count, drawOne); n > 0 {
			t.Errorf("%s: %d of %d passed", name, n, count)
		}
	}
	if n := countAccepted(count, drawPhantom); n < count {
		t.Errorf("only %d of %d phantoms passed", n, count)
	}
}

func TestPhotographsFromOtherCamerasAreNoDocumentsAndSuggestTheirStage(t *testing.T) {
	const count = 2
	for n, score := range must(scoreChanges(annocerv.OnePerPatient(annoCerv(t))[:count], count)) {
		change := camera.Changes[n]
		if len(score.refusals) > 0 {
			t.Error(score.refusals)
		}
		if score.suggested[change.Stage] != 1 {
			t.Errorf("%s: the counts of the suggested stages are %v", change.Name, score.suggested)
		}
	}
}

func TestScreenshotsFormsAndReportsAreNoPhotographs(t *testing.T) {
	photograph, _ := phantom.New(1)
	for _, kind := range decoy.Tuning {
		if countTaken(kind, []image.Image{photograph}) > 0 {
			t.Errorf("%s passed", kind.Name)
		}
	}
}

func BenchmarkSearch100000(b *testing.B) {
	c := must(newCollection())
	for _, load := range must(c.workloads()) {
		b.Run(load.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				must(c.index.Search(load.queries[i%len(load.queries)]))
			}
		})
	}
}
