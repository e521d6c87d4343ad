package tagger

import (
	"context"

	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/simd"
)

// An example's cues, kernel values and scores take about 50 kB, or 65 with an encoder. A large training keeps them in
// temporary files, which leaves about 2 kB of each example in memory.

// maxExamplesInMemory is the most examples that need no temporary file. It is a variable only for the tests.
var maxExamplesInMemory = 4096

// withScratch calls compute with the space for the arrays of so many examples.
func withScratch(
	ctx context.Context, examples int, opts Options, compute func(context.Context, *scratch.Space) error,
) error {
	if examples <= maxExamplesInMemory {
		return compute(ctx, new(scratch.Space))
	}
	return scratch.OnDisk(ctx, opts.TemporaryFolder, compute)
}

// A storedObservation is an observation whose vectors are in a scratch space.
type storedObservation struct {
	paper     *paperFeatures
	even, odd scratch.Array[int8]
	embedding scratch.Array[float32]
	blank     bool
}

func storeObservation(space *scratch.Space, o *observation) *storedObservation {
	return &storedObservation{
		paper:     o.paper,
		even:      scratch.Keep(space, o.cues.Even),
		odd:       scratch.Keep(space, o.cues.Odd),
		embedding: scratch.Keep(space, o.embedding),
		blank:     o.cues.Blank,
	}
}

// observation reads what has been computed from the sample's image.
func (s sample) observation() *observation {
	return &observation{
		paper:     s.stored.paper,
		cues:      radiograph.Cues{Even: s.stored.even.All(), Odd: s.stored.odd.All(), Blank: s.stored.blank},
		embedding: s.stored.embedding.All(),
		reload:    s.view,
	}
}

// A storedCase is a Case whose long vectors are in a scratch space.
type storedCase struct {
	key       radiograph.Key
	detail    scratch.Array[byte]
	embedding scratch.Array[float32]
	belief    []byte
}

func storeCase(space *scratch.Space, c Case) storedCase {
	return storedCase{
		key:       c.Signature.Key,
		detail:    scratch.Keep(space, c.Signature.Detail),
		embedding: scratch.Keep(space, c.Embedding),
		belief:    c.Belief,
	}
}

func (c *storedCase) read() Case {
	signature := radiograph.Signature{Key: c.key, Detail: c.detail.All()}
	return Case{Signature: signature, Embedding: c.embedding.All(), Belief: c.belief}
}

// A storedSquare is a square matrix in a scratch space.
type storedSquare struct {
	side   int
	values scratch.Array[float32]
}

func storeSquare(space *scratch.Space, m simd.Matrix) storedSquare {
	return storedSquare{side: m.Rows, values: scratch.Keep(space, m.Data)}
}

func (s storedSquare) read() simd.Matrix { return simd.MatrixOf(s.side, s.side, s.values.All()) }
