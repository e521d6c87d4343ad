package tagger_test

import (
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
)

func TestDamagedModelFilesAreToldApart(t *testing.T) {
	file := must(train(t, phantoms(2, chest, skull)).MarshalBinary())
	flipped := func(at int) []byte {
		out := slices.Clone(file)
		out[at] ^= 0x40
		return out
	}
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":           {nil, tagger.ErrNotModel},
		"a labels file":   {[]byte("file,code\n"), tagger.ErrNotModel},
		"only the magic":  {file[:9], tagger.ErrModelDamaged},
		"cut in half":     {file[:len(file)/2], tagger.ErrModelDamaged},
		"one bit flipped": {flipped(len(file) / 2), tagger.ErrModelDamaged},
		"another version": {flipped(11), tagger.ErrModelVersion},
	} {
		if _, err := tagger.UnmarshalModel(c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestNonsenseUnderAValidChecksumNeverPanics(t *testing.T) {
	eachSetup(t, func(t *testing.T, opts tagger.Options) {
		file := must(must(tagger.Train(t.Context(), phantoms(1, chest, leftHand), opts)).MarshalBinary())
		view, r, refused := radiograph.NewView(phantom(chest, 0)), rand.New(rand.NewPCG(1, 1)), 0
		c := tagger.Describe(view, opts.Encoder)
		for range 150 {
			// The structure lies at the two ends, and the bulk between them is plain numbers.
			content := slices.Clone(file[:len(file)-sha256.Size])
			content[(len(content)-1200+r.IntN(2400))%len(content)] = byte(r.Uint32())
			sum := sha256.Sum256(content)
			if model, err := tagger.UnmarshalModel(append(content, sum[:]...)); err != nil {
				refused++
			} else if answer, err := model.Annotate(view, c); err == nil && len(answer.Code.String()) != len(chest) {
				t.Errorf("the answer is %q", answer.Code)
			}
		}
		if refused == 0 {
			t.Error("nothing was refused")
		}
	})
}
