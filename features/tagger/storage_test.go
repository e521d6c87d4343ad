package tagger_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/features/witness"
)

// withTestimony makes examples into those of a site, whose headers name the anatomy and whose patients have two each.
func withTestimony(examples []tagger.Example) []tagger.Example {
	for i, e := range examples {
		anatomy := irma.Unknown.WithAxis(irma.Anatomy, e.Code.Axis(irma.Anatomy))
		statement := witness.Statement{Attribute: "BodyPartExamined", Parts: []irma.Code{anatomy}}
		examples[i].Testimony = &witness.Testimony{Person: irma.Unknown, Statements: []witness.Statement{statement}}
		examples[i].Trusted = false
		examples[i].Group = examples[i/2*2].ID
	}
	return examples
}

// checkSameOnDisk trains and cross-validates in memory and then through temporary files, and compares all answers.
func checkSameOnDisk(t *testing.T, examples []tagger.Example, folds []string, opts tagger.Options) []tagger.Outcome {
	opts.TemporaryFolder = t.TempDir()
	verdicts := must(tagger.Train(t.Context(), examples, opts)).HeldOut()
	outcomes := must(tagger.CrossValidate(t.Context(), examples, folds, opts))

	tagger.UseTemporaryFiles(t)
	if !reflect.DeepEqual(verdicts, must(tagger.Train(t.Context(), examples, opts)).HeldOut()) {
		t.Error("the held-out answers differ")
	}
	onDisk := must(tagger.CrossValidate(t.Context(), examples, folds, opts))
	if !reflect.DeepEqual(outcomes, onDisk) {
		t.Error("the outcomes of cross-validation differ")
	}
	if left := must(os.ReadDir(opts.TemporaryFolder)); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
	return onDisk
}

func TestTemporaryFilesChangeNoAnswer(t *testing.T) {
	examples := withTestimony(phantoms(8, "1121-120-500-700", "1121-120-414-700"))
	var folds []string
	for i := range examples {
		folds = append(folds, []string{"a", "b"}[i%2])
	}
	eachSetup(t, func(t *testing.T, opts tagger.Options) { checkSameOnDisk(t, examples, folds, opts) })
}

func TestTemporaryFilesChangeNoAnswerOnIRMA(t *testing.T) {
	if os.Getenv("AKIN_SLOW") == "" {
		t.Skip("set AKIN_SLOW to run it")
	}
	examples, folds := irmaSet(t)
	outcomes := checkSameOnDisk(t, withTestimony(examples), folds, measured())
	t.Logf("%d images: %+.3v", len(examples), score(examples, outcomes))
}

func TestTrainingSaysWhyItHasNoTemporaryFile(t *testing.T) {
	tagger.UseTemporaryFiles(t)
	opts := tagger.Options{TemporaryFolder: filepath.Join(t.TempDir(), "absent")}
	_, err := tagger.Train(t.Context(), phantoms(2, "1121-120-500-700"), opts)
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
