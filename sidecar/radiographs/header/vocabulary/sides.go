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
