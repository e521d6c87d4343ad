package witness

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/akin/features/irma"
)

// An Objection is a sign of a systematic error of the headers, which a model learns. An image's header names one body
// part, and yet a person or a description names another.
type Objection struct {
	// Trial is the index of the image.
	Trial int
	// Part is the body part that the header names.
	Part int
}

// A confusion has the body part that a person or a description names, and the other one under which an attribute files
// the image.
type confusion struct {
	named, filed int
	byPerson     bool
}

// A dispute is an image that has a confusion.
type dispute struct {
	confusion
	// misled tells that the pixels side with the attribute.
	misled bool
	// unforeseen tells that they all but rule out the body part that is named.
	unforeseen bool
}

// disputeIn returns the dispute about an image, and whether there is one.
func disputeIn(testimony Testimony, pixels *Weights) (dispute, bool) {
	// This is less than the pixels leave to an adjacent body part.
	const ruledOut = 0.005

	seen, _ := pixels.LikeliestPart()
	named := allowed(irma.Anatomy, testimony.Person)
	byPerson := named != nil
	for _, s := range testimony.Statements {
		if named == nil && s.Kind == Description {
			named = allowed(irma.Anatomy, s.Parts...)
		}
	}
	if named == nil {
		return dispute{}, false
	}

	var filed []int
	for _, s := range testimony.Statements {
		marks := allowed(irma.Anatomy, s.Parts...)
		switch {
		case marks == nil || floats.Dot(marks, named) > 0:
		case marks[seen] > 0:
			filed = append(filed, seen)
		default:
			filed = append(filed, floats.MaxIdx(marks))
		}
	}
	if len(filed) == 0 {
		return dispute{}, false
	}
	d := dispute{confusion: confusion{named: floats.MaxIdx(named), filed: filed[0], byPerson: byPerson}}
	if slices.Contains(filed, seen) {
		d.filed = seen
		d.misled = true
	}
	byPart := pixels.ByPart()
	d.unforeseen = floats.Dot(named, byPart[:]) < ruledOut
	return d, true
}

// Objection tells whether a person's word on one image shows that the model has learnt an error of the headers, and
// returns the body part that it has learnt. That is so if the header and the pixels agree on that part, and the pixels
// do not recognise the one that the person names, or rule it out.
func (t *Trust) Objection(testimony Testimony, pixels Pixels) (part int, objects bool) {
	d, disputed := disputeIn(testimony, new(pixels.Probabilities()))
	if !disputed || !d.byPerson || !d.misled {
		return 0, false
	}
	return d.filed, d.unforeseen || !t.Recognised[d.named]
}

// Objections returns the disputes among some training images that are unlikely to be accidents.
func Objections(trials []Trial) (objections []Objection) {
	c := disputeCounts{all: map[confusion]float64{}, misled: map[confusion]float64{}}
	c.named, c.confirmed = confirmations(trials, likelierThanNot)
	disputes := make([]*dispute, len(trials))
	for n := range trials {
		d, disputed := disputeIn(trials[n].testimony, &trials[n].Pixels)
		if disputed {
			disputes[n] = &d
			c.add(d)
		}
	}
	for n, d := range disputes {
		if d != nil && c.isSystematic(*d) {
			objections = append(objections, Objection{Trial: n, Part: d.filed})
		}
	}
	return objections
}

// disputeCounts has what it takes to tell a systematic error from an accident.
type disputeCounts struct {
	// all counts the images that have each confusion, and misled those of them on which it has misled the pixels.
	all, misled map[confusion]float64
	// named counts the images of each body part, and confirmed those of them on which the pixels see it.
	named, confirmed [PartCount]float64
}

func (c *disputeCounts) add(d dispute) {
	c.all[d.confusion]++
	if d.misled {
		c.misled[d.confusion]++
	}
}

func (c *disputeCounts) isSystematic(d dispute) bool {
	const (
		// A description can be wrong itself, so it takes this many.
		leastByDescriptions = 2
		// The pixels are misled again and again if people find that this often, and on this share of a part's images.
		leastRepeats = 3
		leastShare   = 0.1
		// The pixels seldom recognise a body part that they see on fewer of its images than this, or this share.
		leastConfirmed = 3
		leastRecall    = 0.3
	)
	images := c.named[d.named]
	seldomRecognised := c.confirmed[d.named] < max(leastConfirmed, leastRecall*images)
	// Once people have named most hands that were filed as chests, the pixels recognise those. The few hands that look
	// different are still learnt as chests, so the objections must stand although none of them misleads the pixels.
	usuallyMisfiled := c.all[d.confusion] > images/2

	if !d.byPerson {
		unrecognised := d.misled && seldomRecognised && c.misled[d.confusion] >= leastByDescriptions
		misfiled := usuallyMisfiled && c.all[d.confusion] >= leastByDescriptions
		return unrecognised || misfiled
	}
	repeated := c.misled[d.confusion] >= max(leastRepeats, leastShare*images)
	learnt := d.misled && (seldomRecognised || repeated || d.unforeseen)
	return learnt || usuallyMisfiled
}
