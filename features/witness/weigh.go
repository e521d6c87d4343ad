package witness

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// Verdict is the one answer from all witnesses.
type Verdict struct {
	// Code states each position that is likelier than not.
	Code irma.Code
	// Positions has, for each stated position of each axis, the probability that the axis is right up to there.
	Positions [len(irma.Axes)][]float64
	// PartConfidence is the probability that the body part is right, whatever its details.
	PartConfidence float64
	// Instead has the likeliest other body part or view, on each of the two axes where a statement is in doubt.
	Instead irma.Code
	// Statements has a finding for each statement of the testimony.
	Statements []Finding
}

// Finding is what became of a statement.
type Finding struct {
	// Learnt is what its phrase means at this site, beyond its known words.
	Learnt irma.Code
	// Wrong marks the axes on which it may well be wrong.
	Wrong []irma.Axis
}

const (
	// likelierThanNot is the probability that a position must exceed to be stated.
	likelierThanNot = 0.5
	// worthALook is the probability of being right below which a statement is listed as wrong. It is above a half,
	// since a look at a right header costs less than a wrong one that nobody sees.
	worthALook = 0.6
	// contested is the most that a body part's probability can be while a witness objects whom the pixels cannot
	// answer. It is enough to state the part, and far too little to report it.
	contested = 0.5
)

// Weigh returns the verdict on an image.
func (t *Trust) Weigh(testimony Testimony, pixels Pixels) Verdict {
	h := t.hear(testimony, pixels.LearntFrom)
	byPixels := pixels.Probabilities()
	p := h.Posterior(&byPixels)

	v := Verdict{Code: irma.Unknown, Instead: irma.Unknown, Statements: make([]Finding, len(testimony.Statements))}
	for _, axis := range subjectAxes {
		probabilities := p.on(axis)
		v.stateTerm(axis, probabilities)
		v.judgeStatements(&h, axis, probabilities)
	}
	part, probability := p.LikeliestPart()
	v.PartConfidence = min(probability, 1)
	if v.isAsFineAsAnyWitness(testimony, pixels) {
		v.PartConfidence = v.Positions[irma.Anatomy][0]
	}
	if t.isContested(part, testimony, pixels) {
		v.PartConfidence = min(v.PartConfidence, contested)
		for n, position := range v.Positions[irma.Anatomy] {
			v.Positions[irma.Anatomy][n] = min(position, contested)
		}
	}
	v.addDetails(testimony, pixels)
	return v
}

// state sets the next position of an axis.
func (v *Verdict) state(axis irma.Axis, digit byte, probability float64) {
	v.Code = v.Code.WithAxis(axis, v.Code.Stated(axis)+string(digit))
	v.Positions[axis] = append(v.Positions[axis], min(probability, 1))
}

// stateTerm states the body part or the view, as far as it is likelier than not.
func (v *Verdict) stateTerm(axis irma.Axis, probabilities []float64) {
	likeliest := terms(axis)[floats.MaxIdx(probabilities)]
	for position := range len(likeliest) {
		var sum float64
		for n, term := range terms(axis) {
			if strings.HasPrefix(term, likeliest[:position+1]) {
				sum += probabilities[n]
			}
		}
		if sum <= likelierThanNot {
			return
		}
		v.state(axis, likeliest[position], sum)
	}
}

// judgeStatements notes the statements that may well be wrong about an axis.
func (v *Verdict) judgeStatements(h *Hearing, axis irma.Axis, probabilities []float64) {
	var strongest float64
	for n, s := range h.testimony.Statements {
		finding := &v.Statements[n]
		finding.Learnt = h.readings[n].learnt
		marks := allowed(axis, s.on(axis)...)
		if marks == nil {
			marks = allowed(axis, finding.Learnt)
		}
		if marks == nil || floats.Dot(marks, probabilities) >= worthALook {
			continue
		}
		finding.Wrong = append(finding.Wrong, axis)
		for term, probability := range probabilities {
			if marks[term] == 0 && probability > strongest {
				strongest = probability
				v.Instead = v.Instead.WithAxis(axis, terms(axis)[term])
			}
		}
	}
}

// isAsFineAsAnyWitness reports whether the anatomy stops at the spine or a limb only because no witness goes further,
// as at a site whose headers all say SPINE.
func (v *Verdict) isAsFineAsAnyWitness(testimony Testimony, pixels Pixels) bool {
	region := v.Code.Stated(irma.Anatomy)
	isRegion := func(code irma.Code) bool { return strings.TrimRight(code.Stated(irma.Anatomy), "0") == region }
	if len(region) != 1 || !isRegion(pixels.Code) {
		return false
	}
	for _, s := range testimony.Statements {
		if len(s.Parts) > 0 && !slices.ContainsFunc(s.Parts, isRegion) {
			return false
		}
	}
	return true
}

// isContested reports whether the pixels may favour a body part only because they were never taught better.
// They cannot rule out a part that they do not recognise, nor vouch for one that people have objected to.
func (t *Trust) isContested(part int, testimony Testimony, pixels Pixels) bool {
	if testimony.personNames(irma.Anatomy) {
		return false
	}
	if pixels.Evidence == nil && pixels.Code.IsUnknown() {
		// The model knows nothing like this image, which may be no radiograph at all. A header cannot vouch for it.
		return true
	}
	if pixels.Evidence != nil && slices.Contains(pixels.Evidence.Suspect, part) {
		return true
	}
	described := slices.ContainsFunc(testimony.Statements, func(s Statement) bool {
		return s.Kind != Field && s.supports(irma.Anatomy, part)
	})
	for _, s := range testimony.Statements {
		objects := s.names(irma.Anatomy) && !s.supports(irma.Anatomy, part)
		// Where a description and the pixels agree, they overrule a field even so.
		outvoted := s.Kind == Field && described
		if objects && !outvoted && !t.recognisesAny(s) {
			return true
		}
	}
	return false
}

func (t *Trust) recognisesAny(s Statement) bool {
	for part, mark := range allowed(irma.Anatomy, s.Parts...) {
		if mark > 0 && t.Recognised[part] {
			return true
		}
	}
	return false
}

// Label returns the code to learn an image by, given the probability of each subject and the label that it has so far.
// It fills in or replaces the body part and the view, but only on an axis that a person or the header speaks of.
func (h *Hearing) Label(label irma.Code, p *Weights) irma.Code {
	const leastProbability = 0.7
	for _, axis := range subjectAxes {
		probabilities := p.on(axis)
		likeliest := floats.MaxIdx(probabilities)
		term := terms(axis)[likeliest]
		value := label.Stated(axis)
		agrees := strings.HasPrefix(value, term)
		saidByPerson := h.testimony.Person.Stated(axis) != ""
		if agrees || saidByPerson || !h.States(axis) || probabilities[likeliest] < leastProbability {
			continue
		}
		label = label.WithAxis(axis, headerDetail(h.testimony, axis, term))
	}
	return label
}
