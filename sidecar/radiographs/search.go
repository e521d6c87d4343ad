package radiographs

import (
	"cmp"
	"context"
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// Match is a similar case.
type Match struct {
	Image    *record.Instance
	Distance float64
}

// LoadIndex does beforehand what the first search would otherwise have to wait for.
func (r *Radiographs) LoadIndex(ctx context.Context) error { return r.parts.Index.Load(ctx) }

// Similar finds the cases that look like a stored image, nearest first, without the image itself.
func (r *Radiographs) Similar(ctx context.Context, i *record.Instance, q record.Query) ([]Match, error) {
	if i.SignatureVersion != radiograph.SignatureVersion {
		if _, err := r.parts.Catalogue.Refresh(ctx, i); err != nil {
			return nil, err
		}
	}
	signature, err := r.parts.Store.Signature(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	if !q.OwnPatient {
		q.NotPatients, err = r.parts.Catalogue.PatientsOf(ctx, i.SOPInstanceUID)
		if err != nil {
			return nil, err
		}
	}
	return r.nearest(ctx, signature, q, i.SOPInstanceUID)
}

// Search finds the cases that look like an uploaded image, and tags it if there is a model. It stores nothing.
func (r *Radiographs) Search(ctx context.Context, img *record.Image, q record.Query) ([]Match, *record.Tagging, error) {
	var signature record.Signature
	upload := &record.Instance{Kind: img.Kind, Header: img.Header}
	if err := r.examine(ctx, upload, &signature, img.WorkingCopy); err != nil {
		return nil, nil, err
	}
	signature.Versions = record.Versions{Model: upload.Model(), Encoder: upload.Encoder}
	if !q.OwnPatient {
		q.NotPatients = r.parts.Catalogue.PatientsOfFile(img)
	}
	matches, err := r.nearest(ctx, signature, q, "")
	return matches, upload.Tagging, err
}

// ranked is a stored radiograph at its distance from a query.
type ranked struct {
	id       int64
	distance float64
}

// nearest draws up a shortlist by the search key, and ranks that by the whole signature.
func (r *Radiographs) nearest(
	ctx context.Context, query record.Signature, q record.Query, ownUID string,
) ([]Match, error) {
	if !q.AdmitsKind(record.Radiograph) {
		return nil, nil
	}
	if q.OnePerPatient {
		return nearestOfEachPatient(q, func(q record.Query) ([]Match, error) { return r.nearest(ctx, query, q, ownUID) })
	}
	r.parts.Priority.NoteSearch()
	q.Kinds = []record.Kind{record.Radiograph}
	shortlist, err := r.parts.Index.Nearest(ctx, &query.Signature.Key, q.Filter, max(tagger.Shortlist, 3*q.K))
	if err != nil {
		return nil, err
	}
	ranking, err := r.rank(ctx, query, shortlist)
	if err != nil {
		return nil, err
	}
	return r.firstMatches(ctx, ranking, q.K, ownUID)
}

func (r *Radiographs) rank(ctx context.Context, query record.Signature, ids []int64) ([]ranked, error) {
	signatures, err := r.parts.Store.Signatures(ctx, ids...)
	if err != nil {
		return nil, err
	}
	candidates := make([]tagger.Case, len(ids))
	for n, id := range ids {
		signature := signatures[id]
		// The beliefs of two models do not compare, and nor do the embeddings of two encoders.
		if signature.Model != query.Model {
			signature.Belief = nil
		}
		if signature.Encoder != query.Encoder {
			signature.Embedding = nil
		}
		candidates[n] = signature.Case
	}

	ranking := make([]ranked, len(ids))
	for n, distance := range tagger.Rerank(query.Case, candidates) {
		ranking[n] = ranked{id: ids[n], distance: distance}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(a.distance, b.distance) })
	return ranking, nil
}

// firstMatches reads the records of the first k images of a ranking. It lists each UID once, and never the query's own.
func (r *Radiographs) firstMatches(ctx context.Context, ranking []ranked, k int, ownUID string) ([]Match, error) {
	var matches []Match
	listed := map[string]bool{ownUID: true}
	// One more than k allows for the query itself. A second batch is rare: it makes up for copies and deletions.
	for batch := range slices.Chunk(ranking, k+1) {
		ids := make([]int64, len(batch))
		for n, candidate := range batch {
			ids[n] = candidate.id
		}
		records, err := r.parts.Catalogue.GetByIDs(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, candidate := range batch {
			i := records[candidate.id]
			if i == nil || listed[i.SOPInstanceUID] {
				continue
			}
			listed[i.SOPInstanceUID] = true
			matches = append(matches, Match{Image: i, Distance: candidate.distance})
		}
		if len(matches) >= k {
			return matches[:k], nil
		}
	}
	return matches, nil
}
