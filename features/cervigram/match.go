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
	targets   []target
	wholeCase bool
	method    Method
	// usesSummaries tells that the hours count, so that a summary can rule a case out.
	usesSummaries bool
	// These are the weights of the four cues.
	location, colour, texture, size float32
	// wanted says for each type ID and grade whether such regions are looked at. It is nil if all are.
	wanted [][gradeCount]bool

	// pairs is what the last call of match paired up.
	pairs []pair
	// terms is the number of distances of which the last call of match took the mean.
	terms int

	// The rest is working memory. usable lists the present case's entries that have a wanted type.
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
}

// A pair joins a target with a region of a case, by their indexes in matcher.targets and in the case's entries.
type pair struct{ target, entry int }

func newMatcher(q Query, weights Cues, typeIDs map[RegionType]int32) (*matcher, error) {
	m := &matcher{
		wholeCase: q.wholeCase,
		method:    q.Method,
		location:  float32(weights.Location),
		colour:    float32(weights.Colour),
		texture:   float32(weights.Texture),
		size:      float32(weights.Size),
	}
	m.usesSummaries = q.Method == Polar && weights.Location > 0 && len(q.phrases) == 0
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
		e := entry{polar: p.polar(), typeID: typeIDs[p.Type], grade: p.grade}
		m.targets = append(m.targets, target{entry: e, phrase: &p.Phrase, index: i})
	}
	if len(m.targets) == 0 {
		return nil, badQuery("the case has no region of the types %v", q.Types)
	}
	return m, nil
}

// match returns a case's distance. If that is above bound, it may stop early and return any number above bound.
func (m *matcher) match(entries []entry, bound float32) float32 {
	m.usable = m.usable[:0]
	m.pairs = m.pairs[:0]
	for j := range entries {
		if m.wanted == nil || m.wanted[entries[j].typeID][entries[j].grade] {
			m.usable = append(m.usable, j)
		}
	}
	if m.wholeCase {
		return m.matchOneToOne(entries, bound)
	}

	// Each target takes its nearest region, even if another target has taken that too.
	m.terms = len(m.targets)
	budget := bound*float32(m.terms) + pruningSlack
	var total float32
	for i := range m.targets {
		best := float32(unrelated)
		partner := 0
		for _, j := range m.usable {
			d := m.distance(&m.targets[i], &entries[j], budget-total)
			if d < best {
				best = d
				partner = j
			}
		}
		total += best
		if best == unrelated || total > budget {
			return unrelated
		}
		m.pairs = append(m.pairs, pair{target: i, entry: partner})
	}
	return min(total/float32(m.terms), 1)
}

// matchOneToOne is match for a whole case. The rows of the cost matrix are the
// side with fewer regions. Their least costs add up to a lower bound, which
// rules out nearly every case before the assignment has to be solved.
func (m *matcher) matchOneToOne(entries []entry, bound float32) float32 {
	rows := min(len(m.targets), len(m.usable))
	cols := max(len(m.targets), len(m.usable))
	pairAt := func(row, col int) pair {
		if rows < len(m.targets) {
			// The rows are the case's regions, and the columns are the targets.
			row, col = col, row
		}
		return pair{target: row, entry: m.usable[col]}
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
			d := min(m.distance(&m.targets[p.target], &entries[p.entry], budget), 1)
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

// distance adds up the weighted cues, the quickest to compute first, and stops once it is past limit.
func (m *matcher) distance(t *target, e *entry, limit float32) float32 {
	if t.phrase != nil {
		return t.gradedDistance(e)
	}
	if m.wholeCase && t.typeID != e.typeID {
		return unrelated
	}
	// The paper's method compares only regions that occupy the same quadrants.
	if m.method == Paper && m.location > 0 && t.quadrants != e.quadrants {
		return unrelated
	}
	d := m.size * sizeDistance(t.diameter, e.diameter)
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

// locationDistance compares two places by the query's method.
func (m *matcher) locationDistance(t *target, e *entry) float32 {
	if m.method == Polar {
		return t.distance(&e.polar)
	}
	return t.baselines.distance(e.baselines, m.method)
}

// explain matches a case again, and gives the distance by region and by cue.
func (m *matcher) explain(c *indexedCase) Result {
	r := Result{ID: c.id, Distance: float64(m.match(c.entries, 1))}
	// Each region without a partner counts as a distance of 1 in every cue.
	leftOver := float64(m.terms - len(m.pairs))
	sum := Cues{Location: leftOver, Colour: leftOver, Texture: leftOver, Size: leftOver}
	slices.SortFunc(m.pairs, func(a, b pair) int { return a.target - b.target })
	for _, p := range m.pairs {
		t := &m.targets[p.target]
		e := &c.entries[p.entry]
		match := Match{Query: t.index, Region: p.entry, Distance: float64(m.distance(t, e, unrelated))}
		if t.phrase != nil {
			match.Cues = Cues{Location: match.Distance}
		} else {
			match.Cues = Cues{
				Location: float64(m.locationDistance(t, e)),
				Colour:   float64(t.colourDistance(e)),
				Texture:  float64(t.textureDistance(e)),
				Size:     float64(sizeDistance(t.diameter, e.diameter)),
			}
		}
		r.Matches = append(r.Matches, match)
		sum = sum.plus(match.Cues)
	}
	r.Cues = sum.over(float64(m.terms))
	return r
}
