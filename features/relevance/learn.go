package relevance

import (
	"context"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

const (
	// MinPatients is the fewest patients from whom a ranking is learnt.
	MinPatients = 40
	// MaxExamples is the most examples that [Learn] uses, mirror images included. It bounds time and memory.
	MaxExamples = 2048
	// maxPerPatient bounds the cost of holding out one patient, whose ID may be a placeholder that many share.
	maxPerPatient = 8
	// folds is the number of parts into which the patients are divided.
	folds = 10
)

// An Example is a case that has the finding.
type Example struct {
	tagger.Case
	// Mirrored is the signature of its mirror image, by which a left limb teaches the right one. It may be nil.
	Mirrored *radiograph.Signature
	Patient  string
	// BodyPart is the same for the cases that are known to show the same part, and "" where that is not known.
	BodyPart string
	// Category is the value of a finding that is a category. For a number it is "" in every example.
	Category string
	Number   float64
}

// Learn fits a ranking to the first [MaxExamples] of some examples, and evaluates it.
// The ranking is nil unless the evaluation's verdict is [Better].
func Learn(ctx context.Context, examples []Example) (*Ranking, Evaluation, error) {
	examples, l := chooseExamples(examples)
	if len(l.FoldOfPatient) < MinPatients {
		return nil, Evaluation{Verdict: TooFew, Cases: len(examples), Patients: len(l.FoldOfPatient)}, nil
	}

	al := algebra.New(ctx)
	training := newTrainingSet(al, examples)
	l.Scale = training.scale
	// No example is in the last of these folds, so its fit has them all.
	for fold := range folds + 1 {
		f := training.fit(al, func(example int) bool { return l.FoldOfExample[example] != fold })
		l.Fits = append(l.Fits, f)
	}
	evaluation := evaluate(al, examples, &l)
	if al.Err != nil || evaluation.Verdict != Better {
		return nil, evaluation, al.Err
	}
	return &Ranking{learnt: l}, evaluation, nil
}

// chooseExamples takes each picture once and each patient a few times, and deals the patients out among the folds.
func chooseExamples(all []Example) (chosen []Example, l learnt) {
	l.FoldOfPatient = map[uint64]int{}
	l.ExampleOfPicture = map[uint64]int{}
	ofPatient := map[uint64]int{}
	for _, example := range all {
		picture := pictureHash(&example.Case)
		patient := patientHash(example.Patient)
		_, isCopy := l.ExampleOfPicture[picture]
		if isCopy || ofPatient[patient] == maxPerPatient {
			continue
		}
		if ofPatient[patient] == 0 {
			fold := len(l.FoldOfPatient) % folds
			l.FoldOfPatient[patient] = fold
		}
		ofPatient[patient]++
		l.ExampleOfPicture[picture] = len(chosen)
		l.FoldOfExample = append(l.FoldOfExample, l.FoldOfPatient[patient])
		chosen = append(chosen, example)
		if len(chosen) == MaxExamples {
			break
		}
	}
	return chosen, l
}
