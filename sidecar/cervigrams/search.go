package cervigrams

import (
	"context"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams/index"
)

// Match is a similar case. The result's ID is that of the marking that matched, or 0 in a search by look.
type Match struct {
	*Case
	cervigram.Result
}

// Search returns the cases nearest to an example, each UID once, and tells what it compared.
func (c *Cervigrams) Search(ctx context.Context, example *Example, q Query) ([]Match, By, error) {
	by, regions, err := q.compile(example)
	if err != nil {
		return nil, "", err
	}
	if err := c.CheckFindingsFilter(ctx, q.Findings, q.Archives); err != nil {
		return nil, "", err
	}
	if !q.OwnPatient {
		q.NotPatients = example.patients
	}
	keepsToOwnStage := q.Stages == nil && !q.AcrossStages && example.Stage != cervigram.UnknownStage
	if by == ByLook && keepsToOwnStage {
		q.Stages = []cervigram.Stage{example.Stage, cervigram.UnknownStage}
	}
	x, err := c.currentIndex(ctx, q.Method)
	if err != nil {
		return nil, "", err
	}
	q.Filter.Filter, err = c.db.Resolve(ctx, q.Filter.Filter)
	if err != nil {
		return nil, "", err
	}
	nearest := func(n int) ([]index.Hit, error) {
		if by == ByLook {
			return x.NearestLooks(&example.look, n, q.Filter), nil
		}
		regions.K = n
		return x.NearestRegions(regions, q.Filter)
	}

	// One photograph may be hit many times, as several authors may mark it and several archives hold it.
	// So the index is asked for more hits than are wanted, and for more again if those were too few.
	for asked := 2*q.K + 2; ; asked = min(8*asked, cervigram.MaxResults) {
		hits, err := nearest(asked)
		if err != nil {
			return nil, "", err
		}
		matches, err := c.firstMatches(ctx, hits, q, example.uid)
		noMoreHits := len(hits) < asked || asked == cervigram.MaxResults
		if err != nil || len(matches) == q.K || noMoreHits {
			return matches, by, err
		}
	}
}

// firstMatches reads the cases of the first K different images. It leaves out those that have changed since the search.
func (c *Cervigrams) firstMatches(ctx context.Context, hits []index.Hit, q Query, ownUID string) ([]Match, error) {
	var matches []Match
	listed := map[string]bool{ownUID: true}
	for len(hits) > 0 && len(matches) < q.K {
		// A batch has no more hits than are still wanted.
		batch := hits[:min(q.K-len(matches), len(hits))]
		hits = hits[len(batch):]
		cases, err := c.casesByID(ctx, instancesOf(batch))
		if err != nil {
			return nil, err
		}
		for _, hit := range batch {
			known := cases[hit.Instance]
			if known == nil || listed[known.Image.SOPInstanceUID] {
				continue
			}
			ofSamePatient := func(m Match) bool { return m.Image.PatientKey() == known.Image.PatientKey() }
			repeatsPatient := q.OnePerPatient && slices.ContainsFunc(matches, ofSamePatient)
			if repeatsPatient || !known.stillHas(hit.Result) {
				continue
			}
			// The index numbers the query's regions from 0, even if it was given only one from further on.
			for n := range hit.Matches {
				hit.Matches[n].Query += q.regionIndex()
			}
			listed[known.Image.SOPInstanceUID] = true
			matches = append(matches, Match{Case: known, Result: hit.Result})
		}
	}
	return matches, nil
}

func instancesOf(hits []index.Hit) []int64 {
	ids := make([]int64, len(hits))
	for n, hit := range hits {
		ids[n] = hit.Instance
	}
	return ids
}

// stillHas tells whether the marking and the regions that a result refers to still exist.
func (c *Case) stillHas(result cervigram.Result) bool {
	if result.ID == 0 {
		return true
	}
	m, err := c.Marking(result.ID)
	if err != nil {
		return false
	}
	gone := func(pair cervigram.Match) bool { return pair.Region >= len(m.Marking.Regions) }
	return !slices.ContainsFunc(result.Matches, gone)
}
