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
	const lastByteOfVersion = 11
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
		"another version": {flipped(lastByteOfVersion), tagger.ErrModelVersion},
	} {
		_, err := tagger.UnmarshalModel(c.file)
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestNonsenseUnderAValidChecksumNeverPanics(t *testing.T) {
	eachSetup(t, func(t *testing.T, opts tagger.Options) {
		trained := must(tagger.Train(t.Context(), phantoms(1, chest, leftHand), opts))
		file := must(trained.MarshalBinary())
		view := radiograph.NewView(phantom(chest, 0))
		c := tagger.Describe(view, opts.Encoder)
		r := rand.New(rand.NewPCG(1, 1))
		refused := 0
		for range 150 {
			// One byte is changed near either end, where the structure lies. The bulk between is plain numbers.
			const nearEnd = 1200
			content := slices.Clone(file[:len(file)-sha256.Size])
			at := (len(content) - nearEnd + r.IntN(2*nearEnd)) % len(content)
			content[at] = byte(r.Uint32())
			sum := sha256.Sum256(content)
			model, err := tagger.UnmarshalModel(append(content, sum[:]...))
			if err != nil {
				refused++
				continue
			}
			answer, err := model.Annotate(view, c)
			if err == nil && len(answer.Code.String()) != len(chest) {
				t.Errorf("the answer is %q", answer.Code)
			}
		}
		if refused == 0 {
			t.Error("nothing was refused")
		}
	})
}
