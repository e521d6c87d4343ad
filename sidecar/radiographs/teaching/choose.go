package teaching

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

const (
	// leastLikeness is the probability of showing the same as the first image that any other in a question needs.
	// It is low, because a stray costs one key and may well be the only other image of a rare class.
	leastLikeness = 0.1
	// maxStrayShare bounds the share of a question's images that are expected to show something else than the first.
	maxStrayShare = 0.5
	// negligibleNeed is the need below which an image is not asked about.
	negligibleNeed = 0.01
	// unshownShare is what a like image counts for in the gain if the question has no room to show it.
	unshownShare = 0.3
	// oddsAgainstOtherPart is how much less likely two images are to show the same if their headers differ in body part.
	oddsAgainstOtherPart = 4
	// mostComparisons bounds the pairs of images that are compared for a question, and so the time that it takes.
	mostComparisons = 600 * 600
)

// proposal is a question that could be asked.
type proposal struct {
	// members has the image round which the group was formed first.
	members []*candidate
	// gain is the need that an answer is expected to meet.
	gain float64
}

// likeness returns the probability that a candidate shows the same as the centre of a group.
// It is lower where people's words suggest another class for the candidate than for the centre, or their headers do.
func likeness(centre, c *candidate) float64 {
	odds := centre.oddsOfSame(c.picture)
	against := 1.0
	if c.likeliestClass() != centre.likeliestClass() {
		against += c.odds
	}
	if namesOtherPart(centre.class, c.class) {
		against *= oddsAgainstOtherPart
	}
	return odds / (odds + against)
}

// namesOtherPart tells that two classes both have a body part, and not the same.
func namesOtherPart(a, b irma.Code) bool {
	first, second := a[irma.Anatomy], b[irma.Anatomy]
	noPart := irma.Unknown[irma.Anatomy]
	return first != second && first != noPart && second != noPart
}

// propose forms the group round a centre, from the candidates of its archive.
func propose(centre *candidate, candidates []*candidate) proposal {
	type valued struct {
		*candidate
		likeness, value float64
	}
	var like []valued
	for _, c := range candidates {
		if c == centre || c.Archive != centre.Archive {
			continue
		}
		if probability := likeness(centre, c); probability > leastLikeness {
			like = append(like, valued{candidate: c, likeness: probability, value: probability * c.need})
		}
	}
	slices.SortFunc(like, func(a, b valued) int { return cmp.Compare(b.value, a.value) })

	p := proposal{members: []*candidate{centre}, gain: centre.need}
	var unshown, expectedStrays float64
	for _, c := range like {
		strays := expectedStrays + 1 - c.likeness
		switch {
		case len(p.members) == MaxImages:
			unshown += unshownShare * c.value
		case strays <= maxStrayShare*float64(len(p.members)+1):
			p.members = append(p.members, c.candidate)
			p.gain += c.value
			expectedStrays = strays
		}
	}
	// Without this bound, the slight need of hundreds of chests would outweigh a real gap.
	p.gain += min(unshown, p.gain)
	// The likely strays come last, where they are easy to find.
	slices.SortStableFunc(p.members[1:], func(a, b *candidate) int {
		return cmp.Compare(likeness(centre, b), likeness(centre, a))
	})
	return p
}

// choose returns the group that gains most, or nil if nothing is worth asking.
// It never returns the very images that one of the closed questions showed.
func choose(candidates []*candidate, closed []*record.Question) []*candidate {
	proposals := proposeAll(centresAmong(candidates), candidates)
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.gain, a.gain) })
	for _, p := range proposals {
		for group := p.members; len(group) > 0; group = group[:len(group)-1] {
			if !wasAsked(group, closed) {
				return group
			}
		}
	}
	return nil
}

// centresAmong returns the candidates round which groups are formed. Where [mostComparisons] does not allow all, it
// returns those with the greatest need, and picks at random among equals.
func centresAmong(candidates []*candidate) []*candidate {
	if len(candidates)*len(candidates) <= mostComparisons {
		return candidates
	}
	centres := slices.Clone(candidates)
	rand.Shuffle(len(centres), reflect.Swapper(centres))
	slices.SortStableFunc(centres, func(a, b *candidate) int { return cmp.Compare(b.need, a.need) })
	return centres[:mostComparisons/len(candidates)]
}

// proposeAll forms the group round each centre. It takes all cores, since a person is waiting.
func proposeAll(centres, candidates []*candidate) []proposal {
	proposals := make([]proposal, len(centres))
	var workers sync.WaitGroup
	for n, centre := range centres {
		workers.Go(func() { proposals[n] = propose(centre, candidates) })
	}
	workers.Wait()
	return proposals
}

// wasAsked tells whether one of some questions showed just the images of a group.
func wasAsked(group []*candidate, questions []*record.Question) bool {
	isOutsideGroup := func(image *record.QuestionImage) bool {
		return !slices.ContainsFunc(group, func(c *candidate) bool { return c.ID == image.Instance })
	}
	return slices.ContainsFunc(questions, func(q *record.Question) bool {
		return len(q.Images) == len(group) && !slices.ContainsFunc(q.Images, isOutsideGroup)
	})
}

// reasonFor returns the reason of the image in a group that has the greatest need.
func reasonFor(group []*candidate) record.QuestionReason {
	return slices.MaxFunc(group, func(a, b *candidate) int { return cmp.Compare(a.need, b.need) }).reason
}

// suggest returns the answer that most of a group's images point to, or [irma.Unknown] if there is no majority.
func suggest(group []*candidate) irma.Code {
	var guesses, classes []irma.Code
	for _, c := range group {
		guess := partAndView(c.guess())
		guesses = append(guesses, guess)
		classes = append(classes, classOf(guess))
	}
	class, count := commonest(classes)
	if 2*count <= len(group) {
		return irma.Unknown
	}
	// One key accepts the suggestion, so it has only the detail on which all of the majority agree.
	suggestion := guesses[slices.Index(classes, class)]
	for n, guess := range guesses {
		if classes[n] == class {
			suggestion = suggestion.Common(guess)
		}
	}
	return suggestion
}

// guess returns what a candidate most likely shows, or [irma.Unknown].
func (c *candidate) guess() irma.Code {
	guess := c.label
	if c.Tagged() {
		guess, _ = c.Tag()
	}
	switch {
	case c.isProbable():
		return c.likeliest.label
	case c.unlikeGroupSize > 0 && !contradicts(guess, c.label):
		// The label is what is in doubt, and the tag may only repeat it.
		return irma.Unknown
	case slices.ContainsFunc(c.exceptedFrom, func(answer irma.Code) bool { return classOf(answer) == classOf(guess) }):
		return irma.Unknown
	}
	return guess
}
