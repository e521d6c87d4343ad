package relevance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

// made returns a made-up case. Its body part decides most of its detail, and its grade, from 0 to 4, a little of it.
func made(seed, bodyPart, grade int) tagger.Case {
	const valuesOfGrade = 300
	ofPart := rand.New(rand.NewPCG(1, uint64(bodyPart)))
	own := rand.New(rand.NewPCG(2, uint64(seed)))
	// The pose moves the other values together, and so hides the grade from the plain search.
	pose := own.NormFloat64()
	detail := make([]byte, radiograph.DetailLen/2)
	for i := range radiograph.DetailLen {
		level := 8 + 3*ofPart.NormFloat64() + own.NormFloat64()
		if i < valuesOfGrade {
			level += 0.25 * float64(grade-2)
		} else {
			level += 0.7 * pose
		}
		detail[i/2] |= byte(min(max(level, 0), 15)) << (i % 2 * 4)
	}
	return tagger.Case{Signature: radiograph.Signature{Detail: detail}}
}

// graded returns examples of one body part, whose grade is their index modulo 5.
func graded(count int) []Example {
	examples := make([]Example, count)
	for n := range examples {
		examples[n] = Example{Case: made(n, 0, n%5), Patient: fmt.Sprint(n), BodyPart: "leg", Number: float64(n % 5)}
	}
	return examples
}

func learn(t *testing.T, examples []Example, want Verdict) *Ranking {
	t.Helper()
	ranking, evaluation, err := Learn(t.Context(), examples)
	if err != nil || evaluation.Verdict != want || (ranking != nil) != (want == Better) {
		t.Fatalf("got %+v, %v; want the verdict %s", evaluation, err, want)
	}
	return ranking
}

// unseen returns cases that are among no examples, whose grade is their index modulo 5.
func unseen(count int) (cases []tagger.Case) {
	for n := range count {
		cases = append(cases, made(1000+n, 0, n%5))
	}
	return cases
}

func meanGradeOfFirst(costs []float64) (grade float64) {
	indexes := make([]int, len(costs))
	for n := range indexes {
		indexes[n] = n
	}
	for _, n := range cheapest(indexes, costs) {
		grade += float64(n%5) / firstResults
	}
	return grade
}

func TestARankingServesCasesWithoutTheFindingAfterBeingStored(t *testing.T) {
	for _, asCategory := range []bool{false, true} {
		examples := graded(150)
		for n := range examples {
			if asCategory {
				examples[n].Category = fmt.Sprint(examples[n].Number > 2)
			}
		}
		data, err := learn(t, examples, Better).MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		var ranking Ranking
		if err := ranking.UnmarshalBinary(data); err != nil {
			t.Fatal(err)
		}
		low := meanGradeOfFirst(ranking.Costs(made(500, 0, 0), nil, unseen(100)))
		high := meanGradeOfFirst(ranking.Costs(made(501, 0, 4), nil, unseen(100)))
		if low > 1 || high < 3 {
			t.Errorf("as a category %v: grade 0 finds %.1f, and grade 4 finds %.1f", asCategory, low, high)
		}
	}
}

func TestAPatientsOwnValueDoesNotSteerTheirSearch(t *testing.T) {
	examples := graded(150)
	candidates := unseen(20)
	for _, example := range examples[1:] {
		candidates = append(candidates, example.Case)
	}
	before := learn(t, examples, Better)
	examples[0].Number = 99
	after := learn(t, examples, Better)

	samePicture := examples[0].Case
	if !slices.Equal(before.Costs(samePicture, nil, candidates), after.Costs(samePicture, nil, candidates)) {
		t.Error("the value of the query's picture changed the costs")
	}
	otherPicture := made(500, 0, 0)
	patient := []string{examples[0].Patient}
	if !slices.Equal(before.Costs(otherPicture, patient, candidates), after.Costs(otherPicture, patient, candidates)) {
		t.Error("the value of the query's patient changed the costs")
	}
}

func TestAnExampleIsRankedAsByAFitWithoutItsPatient(t *testing.T) {
	examples := graded(150)
	// Two pictures of one patient, each with a mirror image, have a grade that they do not show.
	for _, n := range []int{0, 5} {
		examples[n].Patient = "wrongly graded"
		examples[n].Number = 4
		examples[n].Mirrored = new(made(2000+n, 0, 0).Signature)
	}
	ranking := learn(t, examples, Better)
	heldOut := ranking.learnt.Fits[folds].HeldOut.Row(0)[0]
	without := ranking.learnt.Fits[0].HeldOut.Row(0)[0]
	if heldOut > -0.5 || math.Abs(float64(heldOut-without)) > 0.3 {
		t.Errorf("its score is %.2f, and %.2f without its whole fold", heldOut, without)
	}
}

func TestAFindingThatSaysNothingMoreIsNotOffered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, count := range []int{MinPatients, MinPatients, 60, 60, 150} {
		examples := graded(count)
		for n := range examples {
			examples[n].Number = float64(random.IntN(5))
		}
		learn(t, examples, NoBetter)
	}

	constant := graded(60)
	for n := range constant {
		constant[n].Number = 1
	}
	learn(t, constant, NoBetter)

	for _, partIsKnown := range []bool{true, false} {
		var examples []Example
		for n := range 90 {
			example := Example{Case: made(n, n%3, 0), Patient: fmt.Sprint(n), Category: fmt.Sprint("part ", n%3)}
			if partIsKnown {
				example.BodyPart = fmt.Sprint(n % 3)
			}
			examples = append(examples, example)
		}
		learn(t, examples, RepeatsBodyPart)
	}
}

func TestCopiesOfAPictureAndPicturesOfAPatientCountOnce(t *testing.T) {
	learn(t, nil, TooFew)
	copies := graded(100)
	ofFewPatients := graded(100)
	for n := range 100 {
		copies[n].Case = copies[n%20].Case
		ofFewPatients[n].Patient = fmt.Sprint(n % 20)
	}
	learn(t, copies, TooFew)
	learn(t, ofFewPatients, TooFew)
}

func TestFeedbackFindsWhatTheWantedCasesShare(t *testing.T) {
	// Ten marks teach less than a hundred examples, so the grade shows more strongly here.
	strongly := func(grade int) int { return 2 + 4*(grade-2) }
	var feedback Feedback
	for n := range 5 {
		feedback.Wanted = append(feedback.Wanted, made(2*n, 0, strongly(4)))
		feedback.Unwanted = append(feedback.Unwanted, made(2*n+1, 0, strongly(0)))
	}
	var candidates []tagger.Case
	for n := range 100 {
		candidates = append(candidates, made(1000+n, 0, strongly(n%5)))
	}
	// A broken embedding and a missing signature must not spoil the others' costs.
	candidates[0].Embedding = []float32{float32(math.NaN())}
	candidates[1].Signature.Detail = nil
	costs, err := feedback.Costs(t.Context(), made(500, 0, strongly(4)), candidates)
	if err != nil || slices.ContainsFunc(costs, math.IsNaN) {
		t.Fatal(costs, err)
	}
	if grade := meanGradeOfFirst(costs); grade < 3 {
		t.Errorf("the first results have a mean grade of %.1f", grade)
	}
}
