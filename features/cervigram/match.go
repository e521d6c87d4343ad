package cervigram

import "slices"

const (
	// unrelated is the distance of what cannot be matched. It is above every bound.
	unrelated = 4
	// slack keeps rounding from pruning a case that ties with the bound.
	slack = 1e-4
)

// A matcher compares one query with one case after another.
type matcher struct {
	targets                         []target
	wholeCase                       bool
	method                          Method
	location, colour, texture, size float32 // weights
	wanted                          []bool  // by kind; nil if all are

	// What the last call of match found: pairs of indices into targets and the
	// case's entries, and the number of places that the distance is a mean over.
	pairs  [][2]int
	places int

	usable []int
	costs  []float32
	solver assigner
}

// A target is a region or a phrase of the query.
type target struct {
	entry
	phrase *Phrase
	index  int
}

func newMatcher(q Query, w Cues, kinds map[RegionType]int32) (*matcher, error) {
	m := &matcher{
		wholeCase: q.wholeCase, method: q.Method,
		location: float32(w.Location), colour: float32(w.Colour), texture: float32(w.Texture), size: float32(w.Size),
	}
	var types []RegionType
	if len(q.Types) > 0 {
		m.wanted = make([]bool, len(kinds)+1)
	}
	for _, t := range q.Types {
		types = append(types, t.Canonical())
		m.wanted[kinds[t.Canonical()]] = true
	}
	for i, r := range q.regions {
		if t := r.Type.Canonical(); !q.wholeCase || types == nil || slices.Contains(types, t) {
			m.targets = append(m.targets, target{entry: newEntry(r, kinds[t]), index: i})
		}
	}
	for i, p := range q.phrases {
		m.targets = append(m.targets, target{entry{polar: p.polar(), kind: kinds[p.Type]}, &p, i})
	}
	if len(m.targets) == 0 {
		return nil, badQuery("the case has no region of the types %v", types)
	}
	return m, nil
}

// match returns a case's distance. If that is above bound, it may return any number that is.
func (m *matcher) match(entries []entry, bound float32) float32 {
	m.usable, m.pairs = m.usable[:0], m.pairs[:0]
	for j := range entries {
		if m.wanted == nil || m.wanted[entries[j].kind] {
			m.usable = append(m.usable, j)
		}
	}
	if m.wholeCase {
		return m.matchOneToOne(entries, bound)
	}
	m.places = len(m.targets)
	budget, total := bound*float32(m.places)+slack, float32(0)
	for i := range m.targets {
		best, partner := float32(unrelated), 0
		for _, j := range m.usable {
			if d := m.distance(&m.targets[i], &entries[j], budget-total); d < best {
				best, partner = d, j
			}
		}
		if total += best; best == unrelated || total > budget {
			return unrelated
		}
		m.pairs = append(m.pairs, [2]int{i, partner})
	}
	return min(total/float32(m.places), 1)
}

// matchOneToOne is match for a whole case. The rows of the cost matrix are the
// side with fewer regions. Their least costs add up to a lower bound, which
// rules out nearly every case before the assignment has to be solved.
func (m *matcher) matchOneToOne(entries []entry, bound float32) float32 {
	rows, cols := min(len(m.targets), len(m.usable)), max(len(m.targets), len(m.usable))
	pair := func(row, col int) (int, int) {
		if rows < len(m.targets) {
			row, col = col, row
		}
		return row, m.usable[col]
	}
	m.places, m.costs = cols, m.costs[:0]
	budget := bound*float32(cols) + slack - float32(cols-rows)
	for row := 0; row < rows && budget >= 0; row++ {
		least := float32(1)
		for col := range cols {
			i, j := pair(row, col)
			d := min(m.distance(&m.targets[i], &entries[j], budget), 1)
			m.costs, least = append(m.costs, d), min(least, d)
		}
		budget -= least
	}
	if budget < 0 {
		return unrelated
	}
	total := float32(cols - rows)
	for row, col := range m.solver.assign(m.costs, rows, cols) {
		d := m.costs[row*cols+col]
		if total += d; d < 1 {
			i, j := pair(row, col)
			m.pairs = append(m.pairs, [2]int{i, j})
		}
	}
	if len(m.pairs) == 0 {
		return unrelated
	}
	return total / float32(cols)
}

// distance adds up the weighted cues, cheapest first, and stops once it is past limit.
func (m *matcher) distance(t *target, e *entry, limit float32) float32 {
	if t.phrase != nil {
		return t.phraseDistance(e)
	}
	if m.wholeCase && t.kind != e.kind || m.method == Paper && m.location > 0 && t.quadrants != e.quadrants {
		return unrelated
	}
	d := m.size * t.sizeDistance(e)
	if m.location > 0 && d <= limit {
		d += m.location * m.locationDistance(t, e)
	}
	if m.colour > 0 && d <= limit {
		d += m.colour * t.colourDistance(e)
	}
	if m.texture > 0 && d <= limit {
		d += m.texture * t.textureDistance(e)
	}
	return d
}

func (m *matcher) locationDistance(t *target, e *entry) float32 {
	if m.method == Polar {
		return t.distance(&e.polar)
	}
	return t.baselines.distance(e.baselines, m.method)
}

// explain matches a case again, and gives the distance by region and by cue.
func (m *matcher) explain(c *indexed) Result {
	r := Result{ID: c.id, Distance: float64(m.match(c.entries, 1))}
	leftOver := float64(m.places - len(m.pairs))
	r.Cues = Cues{leftOver, leftOver, leftOver, leftOver}
	slices.SortFunc(m.pairs, func(a, b [2]int) int { return a[0] - b[0] })
	for _, p := range m.pairs {
		t, e := &m.targets[p[0]], &c.entries[p[1]]
		match := Match{Query: t.index, Region: p[1], Distance: float64(m.distance(t, e, unrelated))}
		match.Cues = Cues{Location: match.Distance}
		if t.phrase == nil {
			match.Cues = Cues{
				float64(m.locationDistance(t, e)), float64(t.colourDistance(e)),
				float64(t.textureDistance(e)), float64(t.sizeDistance(e)),
			}
		}
		r.Matches, r.Cues = append(r.Matches, match), r.Cues.plus(match.Cues)
	}
	r.Cues = r.Cues.over(float64(m.places))
	return r
}
