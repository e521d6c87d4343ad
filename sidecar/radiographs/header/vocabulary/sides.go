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

// isBeside tells whether the phrase before or after the one at an index passes a test.
func isBeside(found []entry, index int, passes func(entry) bool) bool {
	passesAt := func(i int) bool { return i >= 0 && i < len(found) && passes(found[i]) }
	return passesAt(index-1) || passesAt(index+1)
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
		if isSure(e) {
			kept = append(kept, e)
			continue
		}
		// The "and" between the halves may itself be an unsure side, as in "P i L".
		before := slices.Clone(found[:i])
		slices.Reverse(before)
		pairsWithFirstOf := func(others []entry) bool {
			first := slices.IndexFunc(others, isSure)
			return first >= 0 && formPair(e, others[first])
		}
		if pairsWithFirstOf(before) || pairsWithFirstOf(found[i+1:]) {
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
func withoutSidesLainOn(found []entry) []entry {
	isLying := func(e entry) bool { return e.effect == lying }
	var kept []entry
	for i, e := range found {
		isLainOn := e.isOnlyASide() && isBeside(found, i, isLying)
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
		if e.isOnlyASide() && (isLateral(e) || isBeside(found, i, isLateral)) {
			found[i].meaning = meaning{views: []string{lateralViewOn[e.sides[0]]}}
		}
	}
	return found
}
