package radiographs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/record"
)

// Match is a similar case.
type Match struct {
	Image    *record.Instance
	Distance float64
	// Place is nil unless the search has a box.
	Place *Place
}

// LoadIndex does beforehand what the first search would otherwise have to wait for.
func (r *Radiographs) LoadIndex(ctx context.Context) error { return r.parts.Index.Load(ctx) }

// queryImage is what a search knows of the stored or uploaded image that it starts from.
type queryImage struct {
	signature record.Signature
	// uid is "" for an upload.
	uid string
	// patients has the keys of the patients whom it may show.
	patients []string
	// box is nil unless the search has one.
	box *boxQuery
}

// Similar finds the cases that look like a stored image, nearest first, without the image itself.
func (r *Radiographs) Similar(ctx context.Context, i *record.Instance, q record.Query) (_ []Match, err error) {
	if err := r.refreshSignature(ctx, i); err != nil {
		return nil, err
	}
	from := &queryImage{uid: i.SOPInstanceUID}
	from.signature, err = r.parts.Store.Signature(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	from.patients, err = r.parts.Catalogue.PatientsOf(ctx, i.SOPInstanceUID)
	if err != nil {
		return nil, err
	}
	if q.Box != nil {
		from.box, err = r.storedBoxQuery(ctx, i, from.signature, *q.Box)
		if err != nil {
			return nil, err
		}
	}
	return r.nearest(ctx, from, q)
}

// refreshSignature describes a stored image again if its signature is of another version.
func (r *Radiographs) refreshSignature(ctx context.Context, i *record.Instance) error {
	if i.SignatureVersion == radiograph.SignatureVersion {
		return nil
	}
	_, err := r.parts.Catalogue.Refresh(ctx, i)
	return err
}

// Search finds the cases that look like an uploaded image, and tags it if there is a model. It stores nothing.
func (r *Radiographs) Search(ctx context.Context, img *record.Image, q record.Query) ([]Match, *record.Tagging, error) {
	from := &queryImage{patients: r.parts.Catalogue.PatientsOfFile(img)}
	upload := &record.Instance{Kind: img.Kind, Header: img.Header, Rows: img.Rows, Columns: img.Columns}
	if err := r.examine(ctx, upload, &from.signature, img.Grey); err != nil {
		return nil, nil, err
	}
	from.signature.Versions = record.Versions{Model: upload.Model(), Encoder: upload.Encoder}
	if q.Box != nil {
		var err error
		from.box, err = newBoxQuery(upload, from.signature, img.Grey, *q.Box)
		if err != nil {
			return nil, nil, err
		}
	}
	matches, err := r.nearest(ctx, from, q)
	return matches, upload.Tagging, err
}

// ranked is a stored radiograph at its distance from a query.
type ranked struct {
	id       int64
	distance float64
	// place is nil unless the search has a box.
	place *Place
}

func nearerFirst(a, b ranked) int { return cmp.Compare(a.distance, b.distance) }

// nearest ranks the radiographs in the way that a query asks for, and returns the first.
func (r *Radiographs) nearest(ctx context.Context, from *queryImage, q record.Query) ([]Match, error) {
	if !q.AdmitsKind(record.Radiograph) {
		return nil, nil
	}
	if q.OnePerPatient {
		return nearestOfEachPatient(q, func(q record.Query) ([]Match, error) { return r.nearest(ctx, from, q) })
	}
	r.parts.Priority.NoteSearch()
	q.Kinds = []record.Kind{record.Radiograph}
	if !q.OwnPatient {
		q.NotPatients = slices.Concat(q.NotPatients, from.patients)
	}
	leftOut := map[string]bool{from.uid: true}
	for _, marked := range slices.Concat(q.More, q.Less) {
		leftOut[marked.SOPInstanceUID] = true
	}

	var ranking []ranked
	var err error
	switch {
	case q.Like != nil || len(q.More)+len(q.Less) > 0:
		ranking, err = r.rankByRelevance(ctx, from, q)
	case from.box != nil:
		ranking, err = r.rankWithinBox(ctx, from.box, q)
	default:
		ranking, err = r.rankBySignature(ctx, from, q)
	}
	if err != nil {
		return nil, err
	}
	return r.firstMatches(ctx, ranking, q.K, leftOut)
}

// rankBySignature draws up a shortlist by the search key, and ranks that by the whole signature.
func (r *Radiographs) rankBySignature(ctx context.Context, from *queryImage, q record.Query) ([]ranked, error) {
	ids, err := r.parts.Index.Nearest(ctx, &from.signature.Signature.Key, q.Filter, max(tagger.Shortlist, 3*q.K))
	if err != nil {
		return nil, err
	}
	candidates, err := r.casesOf(ctx, ids, from.signature.Versions)
	if err != nil {
		return nil, err
	}
	ranking := make([]ranked, len(ids))
	for n, distance := range tagger.Rerank(from.signature.Case, candidates) {
		ranking[n] = ranked{id: ids[n], distance: distance}
	}
	slices.SortStableFunc(ranking, nearerFirst)
	return ranking, nil
}

// rankWithinBox draws up a shortlist by the search key, and ranks that by the place that corresponds to a box.
func (r *Radiographs) rankWithinBox(ctx context.Context, within *boxQuery, q record.Query) ([]ranked, error) {
	shortlist, err := r.shortlistForBox(ctx, within, q.Filter)
	if err != nil {
		return nil, err
	}
	return r.rankByBox(ctx, within, shortlist, q.K)
}

// casesOf reads the signatures of some radiographs, as far as they compare with those of certain versions.
// That of a radiograph which has just been removed is empty.
func (r *Radiographs) casesOf(ctx context.Context, ids []int64, versions record.Versions) ([]tagger.Case, error) {
	signatures, err := r.parts.Store.Signatures(ctx, ids...)
	cases := make([]tagger.Case, len(ids))
	for n, id := range ids {
		cases[n] = signatures[id].ComparableWith(versions)
	}
	return cases, err
}

// firstMatches reads the records of the first k images of a ranking. It lists each UID once, and none that is left out.
func (r *Radiographs) firstMatches(
	ctx context.Context, ranking []ranked, k int, leftOut map[string]bool,
) ([]Match, error) {
	var matches []Match
	listed := maps.Clone(leftOut)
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
			matches = append(matches, Match{Image: i, Distance: candidate.distance, Place: candidate.place})
		}
		if len(matches) >= k {
			return matches[:k], nil
		}
	}
	return matches, nil
}
