package witness

import (
	"example.com/akin/features/irma"
)

// Accuracy has the shares of a site's images whose body part each sort of witness is expected to get right.
// Nobody knows the truth, so each answer is scored by its probability under all the witnesses.
type Accuracy struct {
	// Header is for the header alone, Pixels for the pixels alone, and Together for both.
	Header, Pixels, Together float64
	// Sure is the share of the images whose body part reaches the threshold.
	Sure float64
}

// Accuracy estimates it from held-out answers. A person's word helps to score an answer, and is no part of one.
func (t *Trust) Accuracy(testimonies []Testimony, pixels []Pixels, threshold float64) (a Accuracy) {
	share := 1 / float64(max(len(testimonies), 1))
	for n, testimony := range testimonies {
		byPixels := pixels[n].Probabilities()
		h := t.Hear(testimony)
		posterior := h.Posterior(&byPixels)
		truth := posterior.ByPart()
		score := func(answer Weights) float64 {
			part, _ := answer.LikeliestPart()
			return share * truth[part]
		}

		h.testimony.Person = irma.Unknown
		together := h.Posterior(&byPixels)
		a.Pixels += score(byPixels)
		a.Together += score(together)
		if h.States(irma.Anatomy) {
			a.Header += score(h.WithoutPixels())
		}
		part, probability := together.LikeliestPart()
		if probability >= threshold && !t.isContested(part, h.testimony, pixels[n]) {
			a.Sure += share
		}
	}
	return a
}
