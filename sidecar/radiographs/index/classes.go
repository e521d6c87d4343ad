package index

import (
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// A class is a [record.Class], as the places of its two halves in a [classTable].
type class struct{ profile, code int }

// classTable lists the classes that an index has met. It only grows, so a copy can be read without the index's lock.
//
// A site has tens of thousands of classes, but only hundreds of profiles and of codes. A filter is tested on those.
type classTable struct {
	// classes has the class with the number n at n-1.
	classes  []class
	profiles []record.Profile
	codes    []irma.Code
}

// passing returns 1 at each class number that passes a filter, and 0 at the others. The first element stands for
// noClass, and the last for any class that is newer than the table. Neither passes.
func (t classTable) passing(filter *record.Filter) []uint8 {
	profilePasses := testEach(t.profiles, filter.AdmitsProfile)
	codePasses := testEach(t.codes, filter.AdmitsCode)
	passes := make([]uint8, len(t.classes)+2)
	for i, c := range t.classes {
		passes[i+1] = profilePasses[c.profile] & codePasses[c.code]
	}
	return passes
}

// testEach returns 1 for each value that passes a test, and 0 for the others.
func testEach[T any](values []T, test func(T) bool) []uint8 {
	passes := make([]uint8, len(values))
	for i, value := range values {
		if test(value) {
			passes[i] = 1
		}
	}
	return passes
}

// classNumbering gives classes their numbers, and counts their entries.
type classNumbering struct {
	classTable
	// sizes has the number of entries of each of the classes.
	sizes []int

	classPlaces   map[class]int
	profilePlaces map[record.Profile]int
	codePlaces    map[irma.Code]int
}

func newClassNumbering() classNumbering {
	return classNumbering{
		classPlaces:   map[class]int{},
		profilePlaces: map[record.Profile]int{},
		codePlaces:    map[irma.Code]int{},
	}
}

// numberOf returns the number of a class. It gives the next number to a class that is new.
func (n *classNumbering) numberOf(c record.Class) uint32 {
	halves := class{
		profile: placeOf(c.Profile, &n.profiles, n.profilePlaces),
		code:    placeOf(c.Code, &n.codes, n.codePlaces),
	}
	place := placeOf(halves, &n.classes, n.classPlaces)
	if place == len(n.sizes) {
		n.sizes = append(n.sizes, 0)
	}
	return uint32(place + 1)
}

// placeOf returns the place of a value in a list, to which it adds a new one.
func placeOf[T comparable](value T, list *[]T, places map[T]int) int {
	place, known := places[value]
	if !known {
		place = len(*list)
		*list = append(*list, value)
		places[value] = place
	}
	return place
}

// CountByArchive returns the number of entries whose class passes a filter, for each archive that has any.
func (x *Index) CountByArchive(filter record.Filter) map[string]int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	passes := x.numbering.passing(&filter)
	byProfile := make([]int, len(x.numbering.profiles))
	for i, c := range x.numbering.classes {
		byProfile[c.profile] += int(passes[i+1]) * x.numbering.sizes[i]
	}

	counts := map[string]int{}
	for place, count := range byProfile {
		if count > 0 {
			counts[x.numbering.profiles[place].Archive] += count
		}
	}
	return counts
}
