package teaching

import (
	"math"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// candidate is a picture that no person has labelled, and that a question may show.
type candidate struct {
	*picture
	// exceptedFrom has the answers that a person has said do not hold for it.
	exceptedFrom []irma.Code
	inference
	// need is how much an answer about it would gain, from 0 to 1.
	need   float64
	reason record.QuestionReason
}

// inference is what people's words about like images suggest of a candidate.
type inference struct {
	// likeliest is the labelled picture that is most like it, in the class that has the best odds. It may be nil.
	likeliest *picture
	// odds are those of that class.
	odds float64
	// probability weighs those odds against the other classes', and against a class that nobody has named yet.
	probability float64
}

// likeliestClass returns the class that has the best odds, or [irma.Unknown].
func (in inference) likeliestClass() irma.Code {
	if in.likeliest == nil {
		return irma.Unknown
	}
	return in.likeliest.class
}

// isProbable tells that the likeliest class is more probable than not.
func (in inference) isProbable() bool { return in.probability > 0.5 }

// oddsOfNewClass are the odds that a candidate shows something that nobody has named yet.
const oddsOfNewClass = 5

// infer weighs what people have said of other pictures. Each of the classes lists the pictures that they gave it.
// The odds of a class are the mean of those of its two likest pictures, so that one chance likeness settles nothing.
func (c *candidate) infer(classes [][]*picture) {
	total := float64(oddsOfNewClass)
	for _, members := range classes {
		isExcluded := func(answer irma.Code) bool { return classOf(answer) == members[0].class }
		if slices.ContainsFunc(c.exceptedFrom, isExcluded) {
			continue
		}
		var likest *picture
		var best, second float64
		for _, member := range members {
			odds := c.oddsOfSame(member)
			second = max(second, min(best, odds))
			if odds > best {
				best = odds
				likest = member
			}
		}
		odds := (best + second) / 2
		total += odds
		if odds > c.odds {
			c.odds = odds
			c.likeliest = likest
		}
	}
	c.probability = c.odds / total
}

// These say how doubtful an image is, from 0 to 1, before like images that people have labelled are counted.
const (
	doubtWithoutPart = 1
	doubtWithoutView = 0.5
	// doubtOfWholeLabel is for an image whose header has both, but that has no sure tag.
	doubtOfWholeLabel = 0.02
	// A sure tag leaves this share of the doubt, since a model may be sure of something that it has never seen.
	shareLeftBySureTag = 0.3
	// leastNeed keeps an image without a sure tag worth asking about, as a model needs many labels.
	leastNeed = 0.02
	// Each time that an image is excepted, its need shrinks to this share. So one that nobody can name drops out.
	shareLeftByException = 0.9
)

// sizeOfSystematicError is the size from which a group that is unlike its label has the full doubt.
// A single stray is mostly one wrong header, which a model overcomes.
const sizeOfSystematicError = 3

// assess sets the need and the reason of a candidate, after [candidate.infer].
func (c *candidate) assess(tagIsSure bool) {
	var doubt float64
	doubt, c.reason = c.doubtOfHeader()
	if tagIsSure {
		doubt *= shareLeftBySureTag
	}
	if tagIsSure && statesPartAndView(c.label) {
		doubt = 0
	}
	// A model learns a systematic error of the headers and is sure of it, so a sure tag does not lessen this doubt.
	tag, _ := c.Tag()
	if c.unlikeGroupSize > 0 && !contradicts(tag, c.label) {
		doubt = max(doubt, min(1, float64(c.unlikeGroupSize)/sizeOfSystematicError))
		c.reason = record.UnlikeLabel
	}
	c.need = doubt * (1 - c.probability)
	if c.isProbable() && contradicts(c.likeliestClass(), c.class) {
		c.need = max(c.need, c.probability)
		c.reason = record.UnlikeLabel
	}

	if !tagIsSure || len(c.exceptedFrom) > 0 {
		c.need = max(c.need, leastNeed)
	}
	c.need *= math.Pow(shareLeftByException, float64(len(c.exceptedFrom)))
}

// doubtOfHeader returns how much the header leaves open, and what.
func (c *candidate) doubtOfHeader() (float64, record.QuestionReason) {
	switch {
	case statesPartAndView(c.label):
		return doubtOfWholeLabel, record.Unconfirmed
	case statesPart(c.label):
		return doubtWithoutView, record.NoView
	case c.protocol != 0:
		return doubtWithoutPart, record.UnknownProtocol
	}
	return doubtWithoutPart, record.NoLabel
}

// contradicts tells whether two codes cannot both be right about the body part and the view.
func contradicts(a, b irma.Code) bool {
	return !irma.Compatible(irma.Anatomy, a, b) || !irma.Compatible(irma.Direction, a, b)
}

// markUnlikeGroups sets the unlikeGroupSize of the pictures in the groups that are far from the rest of their label.
func markUnlikeGroups(pool []*picture) {
	for _, members := range byClass(pool) {
		if !slices.ContainsFunc(members, func(p *picture) bool { return !p.said }) {
			continue
		}
		for _, g := range visualGroups(members) {
			if !g.isUnlike() {
				continue
			}
			for _, p := range g.members {
				p.unlikeGroupSize = len(g.members)
			}
		}
	}
}

// joinPool returns a pool with the further pictures that it lacks. Each joins the visual group of the nearest picture
// that has its label, which is much quicker than forming the groups again.
func (t *Teaching) joinPool(pool, further []*picture) []*picture {
	classes := byClass(pool)
	for _, p := range further {
		if slices.ContainsFunc(pool, func(known *picture) bool { return known.Pixels == p.Pixels }) {
			continue
		}
		nearest, distance := nearestTo(p, classes[p.class])
		if distance < groupRadius {
			p.unlikeGroupSize = nearest.unlikeGroupSize
		}
		pool = append(pool, p)
	}
	t.weighProtocols(pool)
	return pool
}

// saidClasses returns, for each class, the pictures that people have given it. The order is that of the pool.
func saidClasses(pool []*picture) (classes [][]*picture) {
	places := map[irma.Code]int{}
	for _, p := range pool {
		if !p.said || p.class.IsUnknown() {
			continue
		}
		place, known := places[p.class]
		if !known {
			place = len(classes)
			places[p.class] = place
			classes = append(classes, nil)
		}
		classes[place] = append(classes[place], p)
	}
	return classes
}
