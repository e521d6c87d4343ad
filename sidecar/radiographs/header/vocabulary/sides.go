package vocabulary

import (
	"slices"

	"example.com/akin/features/irma"
)

// This file decides whether a word for a side is about the body part. The pixels cannot check a side, so one that may
// be about something else is dropped.

// lateralView is a value of the IRMA direction.
const lateralView = "2"

var lateralViewOn = map[irma.Side]string{irma.Left: "21", irma.Right: "22"}

// nearest returns the phrases that pass a test and are nearest to an index: at most one before it and one after it.
func nearest(found []entry, index int, passes func(entry) bool) []entry {
	var neighbours []entry
	for _, e := range slices.Backward(found[:index]) {
		if passes(e) {
			neighbours = append(neighbours, e)
			break
		}
	}
	after := found[index+1:]
	first := slices.IndexFunc(after, passes)
	if first >= 0 {
		neighbours = append(neighbours, after[first])
	}
	return neighbours
}

// isInitialOfSide tells that a phrase is a side of one or two letters, such as "L" or "re".
func isInitialOfSide(e entry) bool {
	const maxLetters = 2
	return e.isOnlyASide() && e.length <= maxLetters
}

// withoutUnsureSides drops each unsure side, unless it forms a pair with the phrase before or after it, as in "D/E".
// The text then names both sides.
func withoutUnsureSides(found []entry) []entry {
	isSure := func(e entry) bool { return e.effect != unsureSide }
	var kept []entry
	for i, e := range found {
		pairsWith := func(sure entry) bool { return formPair(e, sure) }
		// The "and" between the halves may itself be an unsure side, as in "P i L".
		if isSure(e) || slices.ContainsFunc(nearest(found, i, isSure), pairsWith) {
			kept = append(kept, e)
		}
	}
	return kept
}

// formPair tells whether an unsure side and a sure phrase are the initials of the two sides.
func formPair(unsure, sure entry) bool {
	// In "DX LT HAND" the DX is the modality.
	mixesLanguages := sure.language == english && unsure.length > 1
	return isInitialOfSide(sure) && !slices.Equal(sure.sides, unsure.sides) && !mixesLanguages
}

// withoutSidesLainOn drops each side that says how the patient lies, as in "décubitus latéral gauche".
// It drops a whole run of sides, or "L+R decubitus" would be left with one.
func withoutSidesLainOn(found []entry) []entry {
	isNoSide := func(e entry) bool { return !e.isOnlyASide() }
	isLying := func(e entry) bool { return e.effect == lying }
	var kept []entry
	for i, e := range found {
		isLainOn := e.isOnlyASide() && slices.ContainsFunc(nearest(found, i, isNoSide), isLying)
		if !isLainOn {
			kept = append(kept, e)
		}
	}
	return kept
}

// withSidedLateralViews joins a side with the word for a lateral view beside it. On the trunk and the head,
// "left lateral" names the side that is against the detector, and not a side of the body part.
func withSidedLateralViews(found []entry) []entry {
	isLateral := func(e entry) bool { return slices.Equal(e.views, []string{lateralView}) }
	for i, e := range found {
		neighbours := found[max(i-1, 0):min(i+2, len(found))]
		if e.isOnlyASide() && slices.ContainsFunc(neighbours, isLateral) {
			found[i].meaning = meaning{views: []string{lateralViewOn[e.sides[0]]}}
		}
	}
	return found
}
