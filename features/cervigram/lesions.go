package cervigram

import (
	"cmp"
	"math"
	"slices"
)

// sameLesionAngle is how far apart, in turns, two regions of one lesion may lie without overlapping: an hour.
const sameLesionAngle = 1.0 / 12

// FollowLesions tells which regions of one patient's markings are the same lesion. The markings are given by the
// positions of their regions, oldest first. It returns for each region the number of its lesion, counted from 0 in the
// order in which the lesions first appear.
//
// A region continues a lesion of its type that was last seen at hours which overlap its own, or within an hour of it.
// No two regions of one marking are the same lesion, and the nearest pairs are made first.
func FollowLesions(markings [][]Position) [][]int {
	const none = -1
	var lastSeen []Position
	numbers := make([][]int, len(markings))
	for m, regions := range markings {
		lesionOf := slices.Repeat([]int{none}, len(regions))
		for _, pair := range possiblePairs(lastSeen, regions) {
			if lesionOf[pair.region] == none && !slices.Contains(lesionOf, pair.lesion) {
				lesionOf[pair.region] = pair.lesion
			}
		}
		for r, region := range regions {
			if lesionOf[r] == none {
				lesionOf[r] = len(lastSeen)
				lastSeen = append(lastSeen, region)
			}
			lastSeen[lesionOf[r]] = region
		}
		numbers[m] = lesionOf
	}
	return numbers
}

// A lesionPair is a region that may continue a lesion.
type lesionPair struct {
	lesion, region int
	distance       float64
}

// possiblePairs returns each region with each lesion that it may continue, nearest first.
func possiblePairs(lesions, regions []Position) []lesionPair {
	var pairs []lesionPair
	for l, lesion := range lesions {
		for r, region := range regions {
			a, b := lesion.Location, region.Location
			apart := math.Abs(math.Remainder(a.Angle-b.Angle, 1))
			reach := max(sameLesionAngle, (a.AngleRange+b.AngleRange)/2)
			if lesion.Type != region.Type || apart > reach {
				continue
			}
			if lesion.Circumferential && region.Circumferential {
				// The mean angle of a ring says nothing.
				apart = 0
			}
			// A difference in radius counts as the same length of arc does on the rim of the cervix.
			radial := math.Abs(a.Radius-b.Radius) / (2 * math.Pi)
			distance := apart + radial + math.Abs(a.AngleRange-b.AngleRange)/2
			pairs = append(pairs, lesionPair{lesion: l, region: r, distance: distance})
		}
	}
	slices.SortStableFunc(pairs, func(a, b lesionPair) int { return cmp.Compare(a.distance, b.distance) })
	return pairs
}
