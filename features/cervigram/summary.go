package cervigram

// A summary has the hour and the size of each region of a case. A scan rules most cases out by their summaries, which
// lie side by side in memory, and so reads neither their entries nor what a filter asks of them.
type summary struct {
	// count is 0 for a case with more regions than fit.
	count   int32
	regions [3]regionSummary
}

type regionSummary struct {
	clock    clockArc
	diameter float32
}

func summarise(entries []entry) (s summary) {
	if len(entries) > len(s.regions) {
		return s
	}
	s.count = int32(len(entries))
	for i, e := range entries {
		s.regions[i] = regionSummary{clock: e.clock, diameter: e.diameter}
	}
	return s
}

// rulesOut tells from a summary that a case is surely farther than bound. A case's distance is a mean over pairs of
// regions, so it is no less than that of its nearest pair.
func (m *matcher) rulesOut(s *summary, bound float32) bool {
	if !m.usesSummaries || s.count == 0 {
		return false
	}
	for i := range m.targets {
		t := &m.targets[i]
		for j := range s.regions[:s.count] {
			r := &s.regions[j]
			least := m.size*sizeDistance(t.diameter, r.diameter) + m.location*t.clock.hourDistance(&r.clock)
			if least <= bound+pruningSlack {
				return false
			}
		}
	}
	return true
}
