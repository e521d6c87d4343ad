package cervigrams

import (
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// Lesion is the regions in a patient's markings that are taken for the same lesion, oldest first. It has at least one.
type Lesion []Sighting

// Sighting is one region of one person's marking.
type Sighting struct {
	Case    *Case
	Marking *record.Marking
	// Region is the index among the marking's regions.
	Region int
	cervigram.Position
	// Share is the part of the cervix that the region covers, or 0 if nobody has outlined the cervix on the photograph.
	// An area without that outline would change with the magnification.
	Share float64
}

// Lesions follows the regions that people have marked through some visits, which are given newest first.
func Lesions(visits []*Visit) ([]Lesion, error) {
	var sightings [][]Sighting
	var positions [][]cervigram.Position
	for _, visit := range slices.Backward(visits) {
		for _, known := range visit.Cases {
			for _, m := range known.confirmedMarkings() {
				layout, err := cervigram.Locate(m.Marking, m.Size)
				if err != nil {
					return nil, err
				}
				positions = append(positions, layout.Regions)
				sightings = append(sightings, known.sightingsIn(m, layout.Regions))
			}
		}
	}

	var lesions []Lesion
	for m, numbers := range cervigram.FollowLesions(positions) {
		for region, number := range numbers {
			if number == len(lesions) {
				lesions = append(lesions, nil)
			}
			lesions[number] = append(lesions[number], sightings[m][region])
		}
	}
	return lesions, nil
}

// confirmedMarkings leaves out the proposals of programs.
func (c *Case) confirmedMarkings() []*record.Marking {
	return slices.DeleteFunc(slices.Clone(c.Markings), func(m *record.Marking) bool { return m.Proposal })
}

func (c *Case) sightingsIn(m *record.Marking, positions []cervigram.Position) []Sighting {
	cervixArea := c.cervixAreaFor(m)
	sightings := make([]Sighting, len(positions))
	for n, position := range positions {
		sightings[n] = Sighting{Case: c, Marking: m, Region: n, Position: position}
		if cervixArea > 0 {
			sightings[n].Share = min(1, m.Marking.Regions[n].Area()/cervixArea)
		}
	}
	return sightings
}

// cervixAreaFor returns the area of the cervix in a marking's pixels, by its own outline or else by another person's.
// It returns 0 if there is none.
func (c *Case) cervixAreaFor(m *record.Marking) float64 {
	for _, other := range slices.Concat([]*record.Marking{m}, c.confirmedMarkings()) {
		if cervix := other.Marking.Cervix; len(cervix) > 0 {
			return cervix.Scaled(other.Size, m.Size).Area()
		}
	}
	return 0
}
