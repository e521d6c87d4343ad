package store

import (
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// probe is a query for the IDs of the instances that pass one term of a selection. An index alone answers it.
// Each ? in the query stands for one of the arguments.
type probe struct {
	query string
	args  []any
}

// usePartialIndex holds for every row. The indexes that are meant for probes have it as their condition,
// so that SQLite uses them only for the queries that repeat it word for word.
const usePartialIndex = `kind <> ''`

// matchingCodes finds the codes in use that match a pattern. A pattern may start with a wildcard, so the query
// steps through the index from each code to the next.
const matchingCodes = `WITH RECURSIVE codes (known) AS (
		SELECT MIN(code) FROM instances WHERE ` + usePartialIndex + `
		UNION ALL
		SELECT (SELECT MIN(code) FROM instances WHERE ` + usePartialIndex + ` AND code > known)
		FROM codes WHERE known IS NOT NULL
	)
	SELECT known FROM codes WHERE known LIKE ?`

// probesFor returns a probe for each term of a selection that few rows may pass.
// It returns none if the selection has a term that is sure to be narrow.
func probesFor(s record.Selection) []probe {
	if hasNarrowTerm(s) {
		return nil
	}
	var probes []probe
	if s.Name != nil {
		probes = append(probes, nameProbe(s.Name))
	}
	for _, term := range s.Findings {
		probes = append(probes, findingProbe(term))
	}
	for _, word := range s.Says {
		probes = append(probes, mentionProbe(word))
	}
	if s.OutdatedRadiographs != nil {
		probes = append(probes, outdatedProbe(*s.OutdatedRadiographs))
	}
	for _, attribute := range record.HeaderAttributes {
		accepted := s.Header[attribute.Name]
		if accepted != nil {
			term, args := oneOf(attribute.Name, accepted)
			probes = append(probes, termProbe(term, args...))
		}
	}
	if !s.Code.IsUnknown() {
		probes = append(probes, termProbe("code IN ("+matchingCodes+")", likePattern(s.Code)))
	}
	first, last, bounded := s.Dates()
	if bounded {
		probes = append(probes, termProbe(studiedBetween, first, last))
	}
	if s.Age != nil {
		probes = append(probes, termProbe(agedBetween, s.Age.Min, s.Age.Max))
	}
	if s.Confidence != nil {
		probes = append(probes, termProbe(confidenceBetween, s.Confidence.Min, s.Confidence.Max))
	}
	if s.Flaws != 0 {
		const query = `SELECT id FROM instances WHERE flaws > 0 AND ` + hasAnyFlaw
		probes = append(probes, probe{query: query, args: []any{int(s.Flaws)}})
	}
	if s.Confusion != "" {
		probes = append(probes, confusionProbe(s.Confusion))
	}
	if s.Below != nil {
		probes = append(probes, termProbe(confidenceBelow, *s.Below))
	}
	// A kind that is rare in most archives may be the only one in a clinic's.
	if onlyRareKinds(s.Filter) {
		term, args := oneOf("kind", s.Kinds)
		probes = append(probes, probe{query: `SELECT id FROM instances WHERE ` + term, args: args})
	}
	return probes
}

// termProbe returns the probe for a term on a column that has a partial index.
func termProbe(term string, args ...any) probe {
	return probe{query: `SELECT id FROM instances WHERE ` + usePartialIndex + ` AND ` + term, args: args}
}

// sourceProbe returns the probe for the instances whose source key starts with a key, or is the start of it.
func sourceProbe(key string) probe {
	const imported = `SELECT id FROM instances WHERE source_key <> '' AND `
	// A key ends in a slash, and "0" is the character after the slash.
	longer := probe{query: imported + `source_key >= ? AND source_key < ?`, args: []any{key, key[:len(key)-1] + "0"}}
	var starts []string
	for end, character := range key {
		if character == '/' {
			starts = append(starts, key[:end+1])
		}
	}
	term, args := oneOf("source_key", append(starts, key))
	return longer.or(probe{query: imported + term, args: args})
}

// confusionProbe returns the probe for a confusion. It repeats the condition of the partial index.
func confusionProbe(confusion record.Confusion) probe {
	const query = `SELECT id FROM instances WHERE confusion <> '' AND confusion = ?`
	return probe{query: query, args: []any{string(confusion)}}
}

// outdatedProbe returns the probe for the instances that differ from the present versions in any one of them.
func outdatedProbe(present record.Versions) probe {
	p := differsFrom("signature_version", radiograph.SignatureVersion)
	if present.Model != "" {
		p = p.or(differsFrom(usePartialIndex+" AND model", present.Model))
	}
	if present.Encoder != "" {
		p = p.or(differsFrom(usePartialIndex+" AND encoder", present.Encoder))
	}
	return p
}

// differsFrom returns the probe for the instances in which a column has any other value than the one given.
// It asks for the lesser and the greater values in turn, because no index serves the operator <>.
func differsFrom(column string, value any) probe {
	lesser := probe{query: `SELECT id FROM instances WHERE ` + column + ` < ?`, args: []any{value}}
	greater := probe{query: `SELECT id FROM instances WHERE ` + column + ` > ?`, args: []any{value}}
	return lesser.or(greater)
}

// or returns the probe that finds the instances of both. It may find one twice.
func (p probe) or(other probe) probe {
	return probe{query: p.query + " UNION ALL " + other.query, args: slices.Concat(p.args, other.args)}
}
