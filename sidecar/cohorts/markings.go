package cohorts

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/colornames"
	"golang.org/x/image/vector"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// category is a type of region, as masks and COCO have it.
type category struct {
	name cervigram.RegionType
	// colour is only for a person who looks at a mask.
	colour color.Color
}

// categories are numbered from 1 in this order, in every export. Add to the end only.
var categories = []category{
	{name: cervigram.Acetowhite, colour: colornames.White},
	{name: cervigram.Columnar, colour: colornames.Orange},
	{name: cervigram.Squamous, colour: colornames.Pink},
	{name: cervigram.Metaplasia, colour: colornames.Violet},
	{name: cervigram.Mosaic, colour: colornames.Yellow},
	{name: cervigram.Punctation, colour: colornames.Lime},
	{name: cervigram.Vessels, colour: colornames.Magenta},
	{name: cervigram.Blood, colour: colornames.Red},
	{name: cervigram.Mucus, colour: colornames.Cyan},
	{name: cervigram.Polyp, colour: colornames.Brown},
	{name: cervigram.Cyst, colour: colornames.Blue},
	{name: cervigram.Other, colour: colornames.Gray},
}

// categoryID returns the number of a type's category. A type that has none of its own is [cervigram.Other].
func categoryID(regionType cervigram.RegionType) int {
	index := slices.IndexFunc(categories, func(c category) bool { return c.name == regionType })
	if index < 0 {
		return categoryID(cervigram.Other)
	}
	return index + 1
}

// newestConfirmed returns the newest of some markings that a person has made or confirmed, or nil.
func newestConfirmed(markings []*record.Marking) *cervigram.Marking {
	confirmed := slices.DeleteFunc(slices.Clone(markings), func(m *record.Marking) bool { return m.Proposal })
	if len(confirmed) == 0 {
		return nil
	}
	newest := slices.MaxFunc(confirmed, func(a, b *record.Marking) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	return &newest.Marking
}

// withOnlyKnownTypes returns a copy of a marking without the types that a person has typed, which could be any text.
func withOnlyKnownTypes(m cervigram.Marking) cervigram.Marking {
	m.Regions = slices.Clone(m.Regions)
	for n, region := range m.Regions {
		m.Regions[n].Type = categories[categoryID(region.Type)-1].name
	}
	return m
}

// Mask returns a picture in which each pixel has the number of its region's category, or 0 outside all regions.
// Where regions overlap, the smaller one counts.
func Mask(m cervigram.Marking, size image.Point) *image.Paletted {
	palette := color.Palette{colornames.Black}
	for _, c := range categories {
		palette = append(palette, c.colour)
	}
	mask := image.NewPaletted(image.Rectangle{Max: size}, palette)
	largestFirst := func(a, b cervigram.Region) int { return cmp.Compare(b.Area(), a.Area()) }
	for _, region := range slices.SortedStableFunc(slices.Values(m.Regions), largestFirst) {
		id := uint8(categoryID(region.Type))
		for n, isInside := range pixelsOfRegion(region, size) {
			if isInside {
				mask.Pix[n] = id
			}
		}
	}
	return mask
}

// pixelsOfRegion tells of each pixel, row by row, whether it is within a region's outline and in none of its holes.
func pixelsOfRegion(region cervigram.Region, size image.Point) []bool {
	inside := pixelsOfPolygon(region.Polygon, size)
	for _, hole := range region.Holes {
		for n, inHole := range pixelsOfPolygon(hole, size) {
			inside[n] = inside[n] && !inHole
		}
	}
	return inside
}

// pixelsOfPolygon tells of each pixel, row by row, whether a polygon covers at least half of it.
func pixelsOfPolygon(polygon cervigram.Polygon, size image.Point) []bool {
	outline := vector.NewRasterizer(size.X, size.Y)
	outline.MoveTo(float32(polygon[0].X), float32(polygon[0].Y))
	for _, p := range polygon[1:] {
		outline.LineTo(float32(p.X), float32(p.Y))
	}
	outline.ClosePath()
	coverage := image.NewAlpha(image.Rectangle{Max: size})
	outline.Draw(coverage, coverage.Rect, image.Opaque, image.Point{})

	const half = 0x80
	inside := make([]bool, len(coverage.Pix))
	for n, covered := range coverage.Pix {
		inside[n] = covered >= half
	}
	return inside
}
