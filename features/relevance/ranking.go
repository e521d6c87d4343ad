package relevance

import (
	"bytes"
	"encoding/gob"
	"hash/crc64"
	"math"

	"example.com/akin/features/tagger"
	"example.com/akin/internal/simd"
)

// Version changes whenever [Learn] or the encoding of a [Ranking] does.
// A ranking of another version must be learnt again.
const Version = 1

// queryStretch multiplies the query's score. A regression pulls every score towards the mean, so without it a query
// at either end of the scale would be shown cases that are nearer to the middle than itself.
const queryStretch = 1.2

// A Ranking orders cases by the features that predict one finding. It is safe for concurrent use.
type Ranking struct{ learnt learnt }

// learnt is the content of a [Ranking], with the exported fields that gob needs.
type learnt struct {
	Scale *scale
	// Fits has a fit without the patients of each fold, and last the fit to all the examples.
	Fits []fit
	// FoldOfPatient is by the hash of each patient who has an example.
	FoldOfPatient map[uint64]int
	// ExampleOfPicture is by the hash of each example's signature.
	ExampleOfPicture map[uint64]int
	FoldOfExample    []int
}

// A fit gives each case a score. That has one value for a number, and one for each category otherwise.
// The scores of the examples have a root mean square length of 1.
type fit struct {
	// Weights has a row for each value of a score, to which its Bias is added.
	Weights simd.Matrix
	Bias    []float32
	// HeldOut has a row for each example, with its score from a fit that has not seen its patient either.
	HeldOut simd.Matrix
}

// Costs returns for each candidate how far its score is from the query's, in standard deviations of the scores.
//
// The patients are those whom the query may show. If the query or its patient is among the examples, all scores come
// from a fit that has not seen that patient. A candidate that is an example has its held-out score.
func (r *Ranking) Costs(query tagger.Case, patients []string, candidates []tagger.Case) []float64 {
	f := r.fitFor(&query, patients)
	vector := make([]float32, r.learnt.Scale.length())
	queryScore := r.score(f, &query, vector)
	costs := make([]float64, len(candidates))
	for i := range candidates {
		costs[i] = gap(queryScore, r.score(f, &candidates[i], vector))
	}
	return costs
}

func (r *Ranking) fitFor(query *tagger.Case, patients []string) *fit {
	l := &r.learnt
	if example, known := l.ExampleOfPicture[pictureHash(query)]; known {
		return &l.Fits[l.FoldOfExample[example]]
	}
	for _, patient := range patients {
		if fold, known := l.FoldOfPatient[patientHash(patient)]; known {
			return &l.Fits[fold]
		}
	}
	return &l.Fits[folds]
}

// score returns the score of a case. It overwrites vector.
func (r *Ranking) score(f *fit, c *tagger.Case, vector []float32) []float32 {
	if example, known := r.learnt.ExampleOfPicture[pictureHash(c)]; known {
		return f.HeldOut.Row(example)
	}
	r.learnt.Scale.apply(vector, c)
	score := make([]float32, len(f.Bias))
	for i, bias := range f.Bias {
		score[i] = simd.Dot(f.Weights.Row(i), vector) + bias
	}
	return score
}

func gap(query, candidate []float32) float64 {
	var squared float32
	for i, value := range query {
		difference := queryStretch*value - candidate[i]
		squared += difference * difference
	}
	return math.Sqrt(float64(squared))
}

var hashTable = crc64.MakeTable(crc64.ECMA)

// pictureHash identifies a picture, whichever file or record it comes in.
func pictureHash(c *tagger.Case) uint64 { return crc64.Checksum(c.Signature.Detail, hashTable) }

func patientHash(patient string) uint64 { return crc64.Checksum([]byte(patient), hashTable) }

// MarshalBinary implements [encoding.BinaryMarshaler].
func (r *Ranking) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&r.learnt)
	return data.Bytes(), err
}

// UnmarshalBinary reads what [Ranking.MarshalBinary] wrote at the same [Version].
func (r *Ranking) UnmarshalBinary(data []byte) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(&r.learnt)
}
