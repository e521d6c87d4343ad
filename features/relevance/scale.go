package relevance

import (
	"math"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/simd"
)

const (
	// embeddingShare is the part of a vector's squared length that its embedding has, where there is one.
	embeddingShare = 0.2
	// deviationFloor is added to each value's standard deviation, as a share of their mean.
	// It keeps a value that hardly varies from being magnified.
	deviationFloor = 0.04
	// scaleUnit is what the number of values must be a multiple of, for simd.Scale.
	scaleUnit = 16
	// tiny keeps a divisor above zero.
	tiny = 1e-9
)

// A scale turns a case into a vector of length 1 that says how it differs from the mean of some cases.
// Each value counts in its own standard deviations. The signature's detail comes first, and then the embedding.
type scale struct{ Detail, Embedding standardiser }

// fitScale returns the scale of some cases. It uses their embeddings only if most of them have one.
func fitScale(cases []tagger.Case) *scale {
	var details, embeddings moments
	detail := new([radiograph.DetailLen]float32)
	for i := range cases {
		if cases[i].Signature.UnpackDetail(detail) {
			details.add(detail[:])
		}
		embeddings.add(cases[i].Embedding)
	}
	s := &scale{Detail: details.standardiser()}
	if 2*embeddings.count > len(cases) {
		s.Embedding = embeddings.standardiser()
	}
	return s
}

// length returns the number of values in a vector.
func (s *scale) length() int { return radiograph.DetailLen + len(s.Embedding.Mean) }

// apply sets vector to that of a case. A part that the case lacks is left at the mean, which is zero.
func (s *scale) apply(vector []float32, c *tagger.Case) {
	detail := vector[:radiograph.DetailLen]
	embedding := vector[radiograph.DetailLen:]
	detailShare := 1.0
	if len(embedding) > 0 {
		detailShare -= embeddingShare
		s.Embedding.apply(embedding, c.Embedding, embeddingShare)
	}
	if c.Signature.UnpackDetail((*[radiograph.DetailLen]float32)(detail)) {
		s.Detail.apply(detail, detail, detailShare)
	} else {
		clear(detail)
	}
}

// matrix returns the vectors of some cases, one to a row.
func (s *scale) matrix(cases []tagger.Case) simd.Matrix {
	vectors := simd.NewMatrix(len(cases), s.length())
	for i := range cases {
		s.apply(vectors.Row(i), &cases[i])
	}
	return vectors
}

// A standardiser subtracts a mean from each value, and multiplies it by a gain.
type standardiser struct{ Mean, Gain []float32 }

// apply sets out to the standardised values, scaled to a squared length. Values that do not fit give zeros.
func (s *standardiser) apply(out, values []float32, squaredLength float64) {
	if len(values) != len(s.Mean) {
		clear(out)
		return
	}
	means := s.Mean[:len(values)]
	gains := s.Gain[:len(values)]
	out = out[:len(values)]
	for i, value := range values {
		out[i] = (value - means[i]) * gains[i]
	}
	present := simd.Dot(out, out)
	if !isFinite(present) {
		clear(out)
		return
	}
	gain := float32(math.Sqrt(squaredLength / (float64(present) + tiny)))
	whole := len(out) - len(out)%scaleUnit
	simd.Scale(out[:whole], out[:whole], gain)
	for i := whole; i < len(out); i++ {
		out[i] *= gain
	}
}

func isFinite(value float32) bool { return math.Abs(float64(value)) <= math.MaxFloat32 }

// moments collects the mean and the variance of each value of some vectors.
type moments struct {
	count int
	// first is the first vector. The sums are of differences from it, so that rounding does not swamp a small variance.
	first, sums, squares []float32
}

// add counts a vector, unless it is empty, not finite, or of another length than the first.
func (m *moments) add(values []float32) {
	if len(values) == 0 || !isFinite(simd.Dot(values, values)) {
		return
	}
	if m.count == 0 {
		m.first = append(m.first, values...)
		m.sums = make([]float32, len(values))
		m.squares = make([]float32, len(values))
	}
	if len(values) != len(m.first) {
		return
	}
	m.count++
	first := m.first[:len(values)]
	sums := m.sums[:len(values)]
	squares := m.squares[:len(values)]
	for i, value := range values {
		difference := value - first[i]
		sums[i] += difference
		squares[i] += difference * difference
	}
}

func (m *moments) standardiser() standardiser {
	s := standardiser{Mean: make([]float32, len(m.first)), Gain: make([]float32, len(m.first))}
	deviations := make([]float64, len(m.first))
	for i := range m.first {
		offset := m.sums[i] / float32(m.count)
		s.Mean[i] = m.first[i] + offset
		variance := m.squares[i]/float32(m.count) - offset*offset
		deviations[i] = math.Sqrt(float64(max(0, variance)))
	}
	floor := deviationFloor*mean(deviations) + tiny
	for i, deviation := range deviations {
		s.Gain[i] = float32(1 / (deviation + floor))
	}
	return s
}

// mean returns 0 for no values.
func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}
