package witness

import (
	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// An Objection is a sign that a model has learnt a systematic error of the headers. An image's header and its pixels
// agree on a body part, and yet a person or a description names another.
type Objection struct {
	// Trial is the index of the image.
	Trial int
	// Part is the body part on which the header and the pixels agree.
	Part int
}

// Objections returns those that are unlikely to be accidents: the pixels seldom recognise the body part that is named
// instead, or people object in the same way again and again.
func Objections(trials []Trial) (objections []Objection) {
	const (
		// An error is systematic if people name it this often, and for this share of the images of the true part.
		leastByPeople = 3
		leastShare    = 0.1
		// A description can be wrong itself, so it takes this many.
		leastByDescriptions = 2
	)
	named, confirmed := confirmations(trials, likelierThanNot)
	seldomRecognised := func(part int) bool {
		const (
			leastImages = 3
			leastRecall = 0.3
		)
		return confirmed[part] < max(leastImages, leastRecall*named[part])
	}

	var found []confusion
	counts := map[confusion]float64{}
	var labelledByPeople [PartCount]float64
	for n := range trials {
		c := confusionIn(&trials[n])
		found = append(found, c)
		counts[c]++
		if c.byPerson {
			labelledByPeople[c.named]++
		}
	}
	for n, c := range found {
		var systematic bool
		switch {
		case c.seen < 0:
			continue
		case c.byPerson:
			repeated := counts[c] >= max(leastByPeople, leastShare*labelledByPeople[c.named])
			systematic = repeated || seldomRecognised(c.named)
		default:
			systematic = counts[c] >= leastByDescriptions && seldomRecognised(c.named)
		}
		if systematic {
			objections = append(objections, Objection{Trial: n, Part: c.seen})
		}
	}
	return objections
}

// A confusion has the body part that a person or a description names, and the other one on which the pixels and an
// attribute agree. That is -1 if there is none.
type confusion struct {
	named, seen int
	byPerson    bool
}

func confusionIn(trial *Trial) confusion {
	seen, _ := trial.Pixels.LikeliestPart()
	named := allowed(irma.Anatomy, trial.testimony.Person)
	byPerson := named != nil
	headerAgrees := false
	for _, s := range trial.testimony.Statements {
		switch {
		case s.supports(irma.Anatomy, seen):
			headerAgrees = true
		case named == nil && s.Kind == Description:
			named = allowed(irma.Anatomy, s.Parts...)
		}
	}
	if named == nil {
		return confusion{seen: -1}
	}
	if !headerAgrees || named[seen] > 0 {
		seen = -1
	}
	return confusion{named: floats.MaxIdx(named), seen: seen, byPerson: byPerson}
}
