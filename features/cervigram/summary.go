package cervigram

import "math"

// This file rules cases out by lower bounds on their distances. The bounds are far quicker to compute than the
// distances, and need neither a region's whole place nor what a filter asks of its case.

// A summary is the little that a scan reads of every region.
type summary struct {
	// diameter is that of the disc with the region's area.
	diameter float32
	// typeID is the index's number for the region's type without its grade.
	typeID int32
	cell   cell
	grade  grade
}

// A cell is a region's mean angle and angle range, each rounded down to a step.
type cell uint16

const (
	hourSteps  = 64
	rangeSteps = 16
	cellCount  = hourSteps * rangeSteps
)

func cellOf(a *clockArc) cell {
	hourStep := min(int(a.hour*hourSteps/hoursPerTurn), hourSteps-1)
	rangeStep := min(int(a.angleRange*rangeSteps), rangeSteps-1)
	return cell(hourStep*rangeSteps + rangeStep)
}

// nearestHour returns the hour within the cell that is nearest to another, round the clock.
func (c cell) nearestHour(to float32) float32 {
	const width = float32(hoursPerTurn) / hourSteps
	middle := (float32(c/rangeSteps) + 0.5) * width
	offset := float32(math.Remainder(float64(to-middle), hoursPerTurn))
	return middle + min(max(offset, -width/2), width/2)
}

// angleRanges returns the least and the greatest angle range within the cell.
func (c cell) angleRanges() (narrowest, widest float32) {
	step := float32(c % rangeSteps)
	return step / rangeSteps, (step + 1) / rangeSteps
}

// leastHourDistance returns a lower bound on hourDistance, for every arc within a cell.
func (a *clockArc) leastHourDistance(c cell) float32 {
	hour := c.nearestHour(a.hour)
	narrowest, widest := c.angleRanges()
	mostAlike := newClockArc(hour, min(max(a.angleRange, narrowest), widest))
	// The wider an arc is, the less its hour counts.
	vaguest := newClockArc(hour, widest)
	return max(a.unlikeInRange(&mostAlike), a.unlikeInHour(&vaguest))
}

// leastPhraseDistance returns a lower bound on phraseDistance, for every region within a cell. Such a region's mean
// resultant vector lies on a ray from the os, so it is no nearer to the phrase's than that ray is.
func (p *polar) leastPhraseDistance(c cell) float32 {
	const rightAngle = hoursPerTurn / 4
	gap := min(hoursBetween(p.clock.hour, c.nearestHour(p.clock.hour)), rightAngle)
	sine := float32(math.Sin(2 * math.Pi * float64(gap) / hoursPerTurn))
	return sqrt(square(p.x)+square(p.y)) * sine / 2
}

// fillLeastLocations computes a target's leastLocation. Only the default method has such bounds.
func (m *matcher) fillLeastLocations(t *target) {
	for c := range cell(cellCount) {
		if t.phrase != nil {
			t.leastLocation[c] = t.scaleForGrade() * t.place.leastPhraseDistance(c)
		} else {
			t.leastLocation[c] = m.location * t.place.clock.leastHourDistance(c)
		}
	}
}

// rulesOut tells that a case is surely farther than bound.
func (m *matcher) rulesOut(rows rowRange, bound float32) bool {
	if bound >= 1 {
		return false
	}
	targets := len(m.targets)
	budget := bound*float32(targets) + pruningSlack
	if m.wholeCase {
		// Each region that is left without a partner costs 1.
		regions := m.countWanted(rows)
		terms := max(targets, regions)
		budget = bound*float32(terms) + pruningSlack
		leftOver := terms - min(targets, regions)
		if float32(leftOver) > budget {
			return true
		}
		// The loop below counts the targets that are left over, but not the case's own regions.
		budget -= float32(terms - targets)
	}

	// No target costs less than its nearest region does, or than 1 if it has no partner.
	for i := range m.targets {
		t := &m.targets[i]
		least := float32(1)
		for row := rows.first; row < rows.end; row++ {
			// This quick test is enough for most regions.
			if t.leastLocation[m.table.summaries[row].cell] <= budget {
				least = min(least, m.leastDistance(t, row, budget))
			}
		}
		budget -= least
		if budget < 0 {
			return true
		}
	}
	return false
}

// countWanted returns how many of a case's regions are looked at.
func (m *matcher) countWanted(rows rowRange) int {
	if m.wanted == nil {
		return rows.len()
	}
	m.listUsable(rows)
	return len(m.usable)
}

// leastDistance returns a lower bound on distance. It stops adding to that once it is past limit.
func (m *matcher) leastDistance(t *target, row int, limit float32) float32 {
	s := &m.table.summaries[row]
	d := t.leastLocation[s.cell]
	if t.phrase != nil {
		return t.byTypeAndGrade(d, s)
	}
	if m.wholeCase && t.typeID != s.typeID {
		return unrelated
	}
	d += m.size * sizeDistance(t.diameter, s.diameter)
	return m.plusAppearance(d, t, row, limit)
}
