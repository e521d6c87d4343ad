package main

import (
	"fmt"
	"image"
	"io"
	"math/rand/v2"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/testrig/annocerv"
	"example.com/akin/internal/testrig/camera"
	"example.com/akin/internal/testrig/decoy"
)

// changeScore counts what became of the photographs under one change of the camera.
type changeScore struct {
	// refusals has the reason for each photograph that was refused although its header said cervix.
	refusals []string
	// suggested counts the suggestions of each stage.
	suggested [cervigram.Iodine + 1]int
}

// scoreChanges returns a score for each of camera.Changes. It asks for the stage of one photograph in stageEvery, since
// that takes most of the time.
func scoreChanges(photos []annocerv.Photo, stageEvery int) ([]changeScore, error) {
	scores := make([]changeScore, len(camera.Changes))
	for i, p := range photos {
		decoded, err := p.Decode()
		if err != nil {
			return nil, err
		}
		original := camera.Copy(decoded)
		for n, change := range camera.Changes {
			changed := change.Apply(original)
			if err := cervigram.CheckNotDocument(changed); err != nil {
				scores[n].refusals = append(scores[n].refusals, fmt.Sprintf("%s, %s: %v", p.Path, change.Name, err))
			}
			if i%stageEvery == 0 {
				look := cervigram.Look(changed)
				scores[n].suggested[look.SuggestedStage()]++
			}
		}
	}
	return scores, nil
}

func reportChanges(w io.Writer, photos []annocerv.Photo) error {
	const stageEvery = 6
	scores, err := scoreChanges(photos, stageEvery)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "Real photographs\ttaken if the header says cervix\tsuggested: nothing, green filter, iodine")
	for n, s := range scores {
		fmt.Fprintf(w, "  %s\t%d of %d", camera.Changes[n].Name, len(photos)-len(s.refusals), len(photos))
		fmt.Fprintf(w, "\t%d, %d, %d\n",
			s.suggested[cervigram.UnknownStage], s.suggested[cervigram.GreenFilter], s.suggested[cervigram.Iodine])
	}
	for _, s := range scores {
		for _, refusal := range s.refusals {
			fmt.Fprintln(w, refusal)
		}
	}
	return nil
}

// countTaken draws one decoy of a kind for each photograph, and counts those that pass for a photograph.
func countTaken(kind decoy.Kind, photographs []image.Image) (taken int) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, photograph := range photographs {
		working := cervigram.WorkingCopy(kind.Draw(rng, photograph))
		if cervigram.CheckNotDocument(working) == nil {
			taken++
		}
	}
	return taken
}

func reportDocuments(w io.Writer, photos []annocerv.Photo) error {
	const count = 20
	var photographs []image.Image
	for _, p := range annocerv.OnePerPatient(photos)[:count] {
		img, err := p.Decode()
		if err != nil {
			return err
		}
		photographs = append(photographs, img)
	}
	report := func(title string, kinds []decoy.Kind) {
		fmt.Fprintf(w, "%s\ttaken if the header says cervix\n", title)
		for _, kind := range kinds {
			fmt.Fprintf(w, "  %s\t%d of %d\n", kind.Name, countTaken(kind, photographs), count)
		}
	}
	report("Decoys on which the limits were chosen", decoy.Tuning)
	report("Held-out decoys", decoy.HeldOut)
	return nil
}
