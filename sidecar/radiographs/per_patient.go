package radiographs

import (
	"cmp"
	"slices"

	"example.com/akin/sidecar/record"
)

// nearestOfEachPatient runs a search, and keeps the first result of each patient. The search is given queries without
// [record.Query.OnePerPatient].
//
// One patient's images may fill all that a search returns, as in intensive care. It is then run again without the
// patients who are listed already.
func nearestOfEachPatient(q record.Query, search func(record.Query) ([]Match, error)) ([]Match, error) {
	// With this many results for each one that is wanted, the first search is nearly always enough.
	const surplus = 2
	wanted := q.K
	q.OnePerPatient = false
	q.K = surplus * wanted
	q.NotPatients = slices.Clone(q.NotPatients)

	var kept []Match
	for {
		results, err := search(q)
		if err != nil {
			return nil, err
		}
		keptBefore := len(kept)
		for _, result := range results {
			patient := result.Image.PatientKey()
			if len(kept) < wanted && !slices.Contains(q.NotPatients, patient) {
				kept = append(kept, result)
				q.NotPatients = append(q.NotPatients, patient)
			}
		}
		noMoreResults := len(results) < q.K || len(kept) == keptBefore
		if len(kept) == wanted || noMoreResults {
			// A later search has another shortlist, which may hold a nearer image.
			slices.SortStableFunc(kept, func(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) })
			return kept, nil
		}
	}
}
