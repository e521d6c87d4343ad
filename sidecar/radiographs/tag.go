package radiographs

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// Testimony returns what an image's header and people say about it.
func (r *Radiographs) Testimony(i *record.Instance) witness.Testimony {
	testimony, _ := r.parts.Labeller.Testimony(i.Header)
	testimony.Person = personsCode(i)
	return testimony
}

// personsCode returns an image's correction, or else what it was taught, or else [irma.Unknown].
func personsCode(i *record.Instance) irma.Code {
	switch {
	case i.Correction != nil:
		return i.Correction.Code
	case i.Taught != nil:
		return i.Taught.Code
	}
	return irma.Unknown
}

// weigh makes an image's tag the one answer from its stored judgement of the pixels, its header and what it was taught.
// A correction is not weighed, since it replaces the whole tag.
func (r *Radiographs) weigh(i *record.Instance) {
	if i.Tagging == nil || i.Tagging.Judgement == nil {
		return
	}
	taught := irma.Unknown
	if i.Taught != nil {
		taught = i.Taught.Code
	}
	i.Tagging = Weigh(*i.Tagging, i.Header, taught, r.headerTrustFor(i), r.parts.Labeller)
}

// headerTrustFor returns how far to trust the header of an image that has a judgement. What a model has learnt of the
// headers is calibrated only together with its own evidence. Without that, the header has the usual trust.
func (r *Radiographs) headerTrustFor(i *record.Instance) *witness.Trust {
	usual := new(witness.Trust)
	model := r.Model()
	if model == nil || model.Name != i.Model() {
		return usual
	}
	if model.KnowsHeaders() && i.Tagging.Judgement.Evidence == nil {
		return usual
	}
	return model.HeaderTrust()
}

// Weigh returns a tagging whose code comes from all witnesses: its judgement of the pixels, a header, and a person.
func Weigh(
	tagging record.Tagging, h record.Header, taught irma.Code, trust *witness.Trust, labeller *header.Labeller,
) *record.Tagging {
	label, side := labeller.LabelAndSide(h)
	// A Laterality that a description disputes gives the tag no side, but the audit judges it all the same.
	audited := h
	audited.Laterality = cmp.Or(h.Laterality, side)
	h.Laterality = side

	testimony, witnesses := labeller.Testimony(h)
	testimony.Person = taught

	judgement := tagging.Judgement
	pixels := judgement.Pixels()
	pixels.Code = header.Apply(pixels.Code, h)
	verdict := trust.Weigh(testimony, pixels)

	tagging.Witnesses = recordWitnesses(witnesses, verdict.Statements)
	tagging.Contradictions = contradictions(audited, label, witnesses, verdict, judgement.Evident)
	applyHeader(&verdict, h, taught)
	settleMedium(&verdict, header.Medium(h))
	if taught.Side() == irma.NoSide && sideIsInDoubt(tagging.Contradictions, witnesses, verdict.Statements) {
		doubtSide(&verdict)
	}

	tagging.Code = verdict.Code
	tagging.PartConfidence = roundDown(verdict.PartConfidence)
	for _, axis := range irma.Axes {
		tagging.Positions[axis] = nil
		tagging.Axes[axis] = 0
		for _, probability := range verdict.Positions[axis] {
			tagging.Positions[axis] = append(tagging.Positions[axis], roundDown(probability))
			tagging.Axes[axis] = roundDown(probability)
		}
	}
	_, tagging.Confidence = tagging.Sure(0)
	return &tagging
}

// roundDown keeps four decimals of a probability, so that a record stays short.
func roundDown(probability float64) float64 { return math.Floor(probability*1e4) / 1e4 }

// applyHeader gives a verdict the header's side and medium, except where a person has said otherwise.
func applyHeader(verdict *witness.Verdict, h record.Header, taught irma.Code) {
	applied := header.Apply(verdict.Code, h)
	if taught.Side() == irma.NoSide && applied.Side() != irma.NoSide {
		// A person who teaches "knee" (940) says nothing against "left knee" (942).
		taught = taught.WithSide(applied.Side())
	}
	for _, axis := range irma.Axes {
		value := applied.Stated(axis)
		if !strings.HasPrefix(value, taught.Stated(axis)) {
			continue
		}
		verdict.Code = verdict.Code.WithAxis(axis, value)
		verdict.Positions[axis] = resized(verdict.Positions[axis], len(value))
	}
}

// resized returns the probabilities of an axis that has been cut or extended to a number of positions.
// An added position is as sure as the one before it.
func resized(probabilities []float64, positions int) []float64 {
	last := 1.0
	if len(probabilities) > 0 {
		last = probabilities[len(probabilities)-1]
	}
	for len(probabilities) < positions {
		probabilities = append(probabilities, last)
	}
	return probabilities[:positions]
}

// settleMedium makes it certain that an image is a digital radiograph, or one on film, where its header says so.
func settleMedium(verdict *witness.Verdict, medium irma.Medium) {
	technique := irma.Unknown.WithMedium(medium).Stated(irma.Technique)
	if !strings.HasPrefix(verdict.Code.Stated(irma.Technique), technique) {
		return
	}
	for position := range len(technique) {
		verdict.Positions[irma.Technique][position] = 1
	}
}

// sideIsInDoubt tells that the pixels contradict the header's side, or that the header is about another body part.
func sideIsInDoubt(found []record.Contradiction, witnesses []header.Witness, findings []witness.Finding) bool {
	if slices.ContainsFunc(found, func(c record.Contradiction) bool { return c.Attribute == "Laterality" }) {
		return true
	}
	var named, wrong int
	for n, finding := range findings {
		if len(witnesses[n].Anatomy) == 0 {
			continue
		}
		named++
		if slices.Contains(finding.Wrong, irma.Anatomy) {
			wrong++
		}
	}
	return named > 0 && wrong == named
}

// evenChance is the probability of a side that is in doubt.
const evenChance = 0.5

// doubtSide makes the side of the body part an even chance, which keeps it out of a report.
func doubtSide(verdict *witness.Verdict) {
	positions := verdict.Positions[irma.Anatomy]
	unsided := verdict.Code.WithoutSide().Stated(irma.Anatomy)
	for position := len(unsided); position < len(positions); position++ {
		positions[position] = min(positions[position], evenChance)
	}
}

// recordWitnesses returns what each attribute said.
func recordWitnesses(witnesses []header.Witness, findings []witness.Finding) (recorded []record.Witness) {
	for n, w := range witnesses {
		said := record.Witness{Attribute: w.Attribute, Text: w.Text, Codes: slices.Concat(w.Anatomy, w.Views)}
		learnt := findings[n].Learnt
		if !learnt.IsUnknown() {
			said.Codes = append(said.Codes, learnt)
			said.Learnt = true
		}
		recorded = append(recorded, said)
	}
	return recorded
}

// contradictions returns the statements of a header that the verdict rules out. evident is what the pixels alone show
// clearly, which may add a wrong side, or AP in place of PA.
func contradictions(
	h record.Header, label irma.Code, witnesses []header.Witness, verdict witness.Verdict, evident irma.Code,
) []record.Contradiction {
	shown := shownInstead(verdict, evident)
	found := header.Contradictions(h, label, shown)

	// A label leaves out what a description disputes, and knows none of the site's words. Those are judged here.
	for n, finding := range verdict.Statements {
		w := witnesses[n]
		for _, axis := range finding.Wrong {
			listed := slices.ContainsFunc(found, func(c record.Contradiction) bool { return c.Axis == axis })
			overlaps := slices.ContainsFunc(slices.Concat(w.Anatomy, w.Views), func(said irma.Code) bool {
				return said.Stated(axis) != "" && irma.Compatible(axis, said, shown)
			})
			// An examination has other images, which may be the ones that its description names.
			if listed || overlaps || w.WholeExam {
				continue
			}
			found = append(found, record.Contradiction{
				Attribute: w.Attribute,
				Header:    w.Text,
				Pixels:    irma.Builtin().Meaning(axis, shown.Axis(axis)),
				Axis:      axis,
			})
		}
	}
	return found
}

// shownInstead returns the body part and the view that a header is judged against. They are the verdict's alternatives
// to the statements that it doubts, made more specific by the pixels where the verdict agrees with those.
func shownInstead(verdict witness.Verdict, evident irma.Code) irma.Code {
	shown := verdict.Instead
	for _, axis := range []irma.Axis{irma.Anatomy, irma.Direction} {
		verdictAgrees := verdict.Code.Stated(axis) != "" && irma.Compatible(axis, evident, verdict.Code)
		isMoreSpecific := strings.HasPrefix(evident.Stated(axis), shown.Stated(axis))
		if verdictAgrees && isMoreSpecific {
			shown = shown.WithAxis(axis, evident.Axis(axis))
		}
	}
	return shown
}
