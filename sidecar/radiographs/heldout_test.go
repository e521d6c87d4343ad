package radiographs

import (
	"path/filepath"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

func TestAJudgementThatIsNotOfThePictureOnlyCastsDoubt(t *testing.T) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()

	chest := irma.MustParseCode("1111-120-500-700")
	hand := irma.MustParseCode("1111-110-414-700")
	learnt := &record.Instance{ID: 1, Pixels: "a"}
	other := &record.Instance{ID: 99, Pixels: "b"}
	// The judgement lacks the picture's digest, as those of schema 6 do.
	heldOut := record.Judgement{Code: chest, Confidence: 0.8, Evident: irma.Unknown}
	err = db.Update(ctx, func(tx *store.Tx) error {
		return tx.SaveJudgement(ctx, "site-1", &record.Instance{ID: learnt.ID}, heldOut)
	})
	if err != nil {
		t.Fatal(err)
	}

	rules := &Radiographs{parts: Parts{Store: db}}
	for name, c := range map[string]struct {
		image          *record.Instance
		code           irma.Code
		distance, want float64
	}{
		"the same answer":     {learnt, chest, 0, 0.8},
		"another answer":      {learnt, hand, 0.5, 0},
		"a copy":              {other, hand, 0, 0},
		"a picture like none": {other, hand, 0.5, 0.99},
	} {
		nearest := tagger.Neighbour{ID: record.ExampleID(learnt.ID), Distance: c.distance}
		answer := tagger.Answer{Code: c.code, Confidence: 0.99, Neighbours: []tagger.Neighbour{nearest}}
		got, err := rules.heldOutAnswer(ctx, "site-1", c.image, answer)
		if err != nil || got.Code != c.code || got.Confidence != c.want {
			t.Errorf("%s: %s at %v, %v", name, got.Code, got.Confidence, err)
		}
	}
}
