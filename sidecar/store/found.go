package store

import (
	"context"
	"strconv"
	"strings"

	"example.com/akin/sidecar/record"
)

// Resolve returns a filter with its [record.Filter.Found], so that an index in memory can apply all of it.
func (q Queries) Resolve(ctx context.Context, f record.Filter) (record.Filter, error) {
	var sets []record.IDSet
	for _, p := range databaseProbes(f) {
		found, err := q.idsOf(ctx, p)
		if err != nil {
			return f, err
		}
		sets = append(sets, found)
	}
	for _, term := range f.Findings {
		found, err := q.idsOfFindingTerm(ctx, term)
		if err != nil {
			return f, err
		}
		sets = append(sets, found)
	}
	for _, word := range f.Says {
		found, err := q.idsMentioning(ctx, word)
		if err != nil {
			return f, err
		}
		sets = append(sets, found)
	}
	for n, found := range sets {
		if n > 0 {
			found = found.Intersection(f.Found)
		}
		f.Found = found
	}
	return f, nil
}

// databaseProbes returns a probe for each of the terms that no index in memory can test, but those on findings.
func databaseProbes(f record.Filter) []probe {
	var probes []probe
	if f.Name != nil {
		probes = append(probes, nameProbe(f.Name))
	}
	if f.PatientID != "" {
		probes = append(probes, termProbe("patient_id = ?", f.PatientID))
	}
	if f.Collection != "" {
		probes = append(probes, probe{query: selectCollected, args: []any{f.Collection}})
	}
	if f.Confusion != "" {
		probes = append(probes, confusionProbe(f.Confusion))
	}
	if f.StudyUID != "" {
		probes = append(probes, termProbe("study_instance_uid = ?", f.StudyUID))
	}
	for _, attribute := range record.HeaderAttributes {
		accepted := f.Header[attribute.Name]
		if attribute.Identifying && accepted != nil {
			term, args := oneOf(attribute.Name, accepted)
			probes = append(probes, termProbe(term, args...))
		}
	}
	return probes
}

// idsOf runs a probe. The IDs come as one text, which takes a fraction of the time of a row for each.
func (q Queries) idsOf(ctx context.Context, p probe) (record.IDSet, error) {
	var bound arguments
	probed := bound.bind(p.query, p.args...)
	query := `SELECT COALESCE(string_agg(CAST(id AS TEXT), ' '), '') FROM (` + probed + `) AS found`
	list, err := queryValue[string](ctx, q, query, bound.args...)
	if err != nil {
		return nil, err
	}
	var ids record.IDSet
	for text := range strings.FieldsSeq(list) {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, err
		}
		ids.Add(id)
	}
	return ids, nil
}
