package cervigram

import "slices"

const (
	// unrelated is the distance of what cannot be matched. It is above every bound.
	unrelated = 4
	// pruningSlack keeps rounding from pruning a case that ties with the bound.
	pruningSlack = 1e-4
)

// A matcher compares one query with one case after another.
type matcher struct {
	table     *regionTable
	targets   []target
	wholeCase bool
	method    Method
	// These are the weights of the four cues.
	location, colour, texture, size float32
	// wanted says for each type ID and grade whether such regions are looked at. It is nil if all are.
	wanted [][gradeCount]bool

	// pairs is what the last call of match paired up.
	pairs []pair
	// terms is the number of distances of which the last call of match took the mean.
	terms int

	// The rest is working memory. usable lists the present case's rows that have a wanted type.
	usable []int
	costs  []float32
	solver assigner
}

// A target is a region or a phrase of the query.
type target struct {
	entry
	// phrase is nil for a region.
	phrase *Phrase
	// index is its place among the query's regions or phrases.
	index int
	// leastLocation has, for each cell, the least that the location of a region in it adds to the distance.
	leastLocation [cellCount]float32
}

// A pair joins a target with a region of a case, by its index in matcher.targets and the region's row.
type pair struct{ target, region int }

func newMatcher(q Query, weights Cues, table *regionTable, typeIDs map[RegionType]int32) (*matcher, error) {
	m := &matcher{
		table:     table,
		wholeCase: q.wholeCase,
		method:    q.Method,
		location:  float32(weights.Location),
		colour:    float32(weights.Colour),
		texture:   float32(weights.Texture),
		size:      float32(weights.Size),
	}
	if len(q.Types) > 0 {
		m.wanted = make([][gradeCount]bool, len(typeIDs)+1)
		for t, id := range typeIDs {
			for g := range gradeCount {
				m.wanted[id][g] = q.looksAt(t, g)
			}
		}
	}
	for i, r := range q.regions {
		t, g := r.Type.graded()
		// When whole cases are compared, Types selects among the query's own regions too.
		if q.wholeCase && !q.looksAt(t, g) {
			continue
		}
		m.targets = append(m.targets, target{entry: newEntry(r, typeIDs[t], g), index: i})
	}
	for i, p := range q.phrases {
		e := entry{summary: summary{typeID: typeIDs[p.Type], grade: p.grade}, place: p.polar()}
		m.targets = append(m.targets, target{entry: e, phrase: &p.Phrase, index: i})
	}
	if len(m.targets) == 0 {
		return nil, badQuery("the case has no region of the types %v", q.Types)
	}
	if q.Method == Polar {
		for i := range m.targets {
			m.fillLeastLocations(&m.targets[i])
		}
	}
	return m, nil
}

// listUsable sets m.usable for a case.
func (m *matcher) listUsable(rows rowRange) {
	m.usable = m.usable[:0]
	for row := rows.first; row < rows.end; row++ {
		s := &m.table.summaries[row]
		if m.wanted == nil || m.wanted[s.typeID][s.grade] {
			m.usable = append(m.usable, row)
		}
	}
}

// match returns a case's distance. If that is above bound, it may stop early and return any number above bound.
func (m *matcher) match(rows rowRange, bound float32) float32 {
	m.listUsable(rows)
	m.pairs = m.pairs[:0]
	if m.wholeCase {
		return m.matchOneToOne(bound)
	}

	// Each target takes its nearest region, even if another target has taken that too.
	m.terms = len(m.targets)
	budget := bound*float32(m.terms) + pruningSlack
	var total float32
	for i := range m.targets {
		best := float32(unrelated)
		partner := 0
		for _, row := range m.usable {
			d := m.distance(&m.targets[i], row, budget-total)
			if d < best {
				best = d
				partner = row
			}
		}
		total += best
		if best == unrelated || total > budget {
			return unrelated
		}
		m.pairs = append(m.pairs, pair{target: i, region: partner})
	}
	return min(total/float32(m.terms), 1)
}

// matchOneToOne is match for a whole case. The rows of the cost matrix are the
// side with fewer regions. Their least costs add up to a lower bound, which
// rules out nearly every case before the assignment has to be solved.
func (m *matcher) matchOneToOne(bound float32) float32 {
	rows := min(len(m.targets), len(m.usable))
	cols := max(len(m.targets), len(m.usable))
	pairAt := func(row, col int) pair {
		if rows < len(m.targets) {
			// The rows are the case's regions, and the columns are the targets.
			row, col = col, row
		}
		return pair{target: row, region: m.usable[col]}
	}
	m.terms = cols
	m.costs = m.costs[:0]

	// Each region that is left without a partner costs 1.
	leftOver := float32(cols - rows)
	budget := bound*float32(cols) + pruningSlack - leftOver
	for row := 0; row < rows && budget >= 0; row++ {
		least := float32(1)
		for col := range cols {
			p := pairAt(row, col)
			d := min(m.distance(&m.targets[p.target], p.region, budget), 1)
			m.costs = append(m.costs, d)
			least = min(least, d)
		}
		budget -= least
	}
	if budget < 0 {
		return unrelated
	}

	total := leftOver
	for row, col := range m.solver.assign(m.costs, rows, cols) {
		d := m.costs[row*cols+col]
		total += d
		// A pair that costs 1 is no better than leaving both without a partner.
		if d < 1 {
			m.pairs = append(m.pairs, pairAt(row, col))
		}
	}
	if len(m.pairs) == 0 {
		return unrelated
	}
	return total / float32(cols)
}

// distance adds up the weighted cues for the region in a row, and stops once it is past limit.
func (m *matcher) distance(t *target, row int, limit float32) float32 {
	s := &m.table.summaries[row]
	if t.leastLocation[s.cell] > limit {
		return unrelated
	}
	if t.phrase != nil {
		return t.phraseDistance(s, &m.table.places[row])
	}
	if m.wholeCase && t.typeID != s.typeID {
		return unrelated
	}
	// The paper's method compares only regions that occupy the same quadrants.
	if m.method == Paper && m.location > 0 && t.place.quadrants != m.table.places[row].quadrants {
		return unrelated
	}
	d := m.size * sizeDistance(t.diameter, s.diameter)
	if m.location > 0 && d <= limit {
		d += m.location * m.locationDistance(t, row)
	}
	return m.plusAppearance(d, t, row, limit)
}

// plusAppearance adds the weighted colour and texture to d, and stops once it is past limit.
func (m *matcher) plusAppearance(d float32, t *target, row int, limit float32) float32 {
	if m.colour > 0 && d <= limit {
		d += m.colour * t.appearance.colourDistance(&m.table.appearances[row])
	}
	if m.texture > 0 && d <= limit {
		d += m.texture * t.appearance.textureDistance(&m.table.appearances[row])
	}
	return d
}

// locationDistance compares two places by the query's method.
func (m *matcher) locationDistance(t *target, row int) float32 {
	if m.method == Polar {
		return t.place.distance(&m.table.places[row])
	}
	return t.baselines.distance(m.table.baselines[row], m.method)
}

// explain matches a case again, and gives the distance by region and by cue.
func (m *matcher) explain(c *indexedCase) Result {
	r := Result{ID: c.id, Distance: float64(m.match(c.rows, 1))}
	// Each region without a partner counts as a distance of 1 in every cue.
	leftOver := float64(m.terms - len(m.pairs))
	sum := Cues{Location: leftOver, Colour: leftOver, Texture: leftOver, Size: leftOver}
	slices.SortFunc(m.pairs, func(a, b pair) int { return a.target - b.target })
	for _, p := range m.pairs {
		t := &m.targets[p.target]
		match := Match{
			Query:    t.index,
			Region:   p.region - c.rows.first,
			Distance: float64(m.distance(t, p.region, unrelated)),
		}
		if t.phrase != nil {
			match.Cues = Cues{Location: match.Distance}
		} else {
			appearance := &m.table.appearances[p.region]
			match.Cues = Cues{
				Location: float64(m.locationDistance(t, p.region)),
				Colour:   float64(t.appearance.colourDistance(appearance)),
				Texture:  float64(t.appearance.textureDistance(appearance)),
				Size:     float64(sizeDistance(t.diameter, m.table.summaries[p.region].diameter)),
			}
		}
		r.Matches = append(r.Matches, match)
		sum = sum.plus(match.Cues)
	}
	r.Cues = sum.over(float64(m.terms))
	return r
}
