package catalogue

import (
	"errors"
	"path/filepath"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/store"
)

func TestAJudgementThatIsNotOfThePictureOnlyCastsDoubt(t *testing.T) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	chest, hand := irma.MustParseCode("1111-120-500-700"), irma.MustParseCode("1111-110-414-700")
	learnt, other := &store.Instance{Archive: "main", Pixels: "a"}, &store.Instance{ID: 99, Pixels: "b"}
	if err := db.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Save(ctx, learnt, store.Signature{}), // the judgement lacks the digest, as those of schema 6 do
			tx.SaveJudgement(ctx, "site-1", &store.Instance{ID: learnt.ID}, store.Judgement{Code: chest, Confidence: 0.8, Evident: irma.Unknown}))
	}); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		image          *store.Instance
		code           irma.Code
		distance, want float64
	}{
		"the same answer":     {learnt, chest, 0, 0.8},
		"another answer":      {learnt, hand, 0.5, 0},
		"a copy":              {other, hand, 0, 0},
		"a picture like none": {other, hand, 0.5, 0.99},
	} {
		answer := tagger.Answer{Code: c.code, Confidence: 0.99, Neighbours: []tagger.Neighbour{{ID: store.ExampleID(learnt.ID), Distance: c.distance}}}
		if j, err := (&Catalogue{Parts: Parts{Store: db}}).heldOut(ctx, "site-1", c.image, answer); err != nil || j.Code != c.code || j.Confidence != c.want {
			t.Errorf("%s: %s at %v, %v", name, j.Code, j.Confidence, err)
		}
	}
}
