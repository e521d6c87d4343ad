package cervigram

// A regionTable holds regions column by column, so that a scan reads only the columns that it needs, and reads them in
// order. Only the last column has pointers for the garbage collector to follow.
type regionTable struct {
	summaries   []summary
	appearances []Appearance
	places      []polar
	// baselines has nil for a region that was described with the default method alone.
	baselines []*Baselines
}

// An entry is one region with the values of all the columns of a regionTable.
type entry struct {
	summary
	appearance Appearance
	place      polar
	baselines  *Baselines
}

// A rowRange is the rows from first up to end, which is not among them.
type rowRange struct{ first, end int }

func (r rowRange) len() int { return r.end - r.first }

// newEntry lays a region out. Its type comes as the index's number for it, and a grade.
func newEntry(r RegionSignature, typeID int32, g grade) entry {
	place := newPolar(r.Place)
	return entry{
		summary:    summary{diameter: place.diameter, typeID: typeID, grade: g, cell: cellOf(&place.clock)},
		appearance: r.Appearance,
		place:      place,
		baselines:  r.Baselines,
	}
}

func (t *regionTable) len() int { return len(t.summaries) }

func (t *regionTable) add(e entry) {
	t.summaries = append(t.summaries, e.summary)
	t.appearances = append(t.appearances, e.appearance)
	t.places = append(t.places, e.place)
	t.baselines = append(t.baselines, e.baselines)
}

// addRows appends some rows of another table, and returns where they are in this one.
func (t *regionTable) addRows(from *regionTable, rows rowRange) rowRange {
	first := t.len()
	t.summaries = append(t.summaries, from.summaries[rows.first:rows.end]...)
	t.appearances = append(t.appearances, from.appearances[rows.first:rows.end]...)
	t.places = append(t.places, from.places[rows.first:rows.end]...)
	t.baselines = append(t.baselines, from.baselines[rows.first:rows.end]...)
	return rowRange{first: first, end: t.len()}
}
