package catalogue

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

// Query says how many similar cases to find, and among which.
type Query struct {
	K int
	search.Filter
	// OwnPatient lets the query's own patient be among the results.
	OwnPatient bool
}

// Match is a similar case.
type Match struct {
	*store.Instance
	Distance float64
}

// Similar finds the cases that look like a stored image, nearest first, without the image itself.
func (c *Catalogue) Similar(ctx context.Context, i *store.Instance, q Query) ([]Match, error) {
	if i.SignatureVersion != radiograph.SignatureVersion {
		if _, err := c.Refresh(ctx, i); err != nil {
			return nil, err
		}
	}
	signature, err := c.Store.Signature(ctx, i.ID)
	if err != nil {
		return nil, err
	}
	if !q.OwnPatient {
		if q.NotPatients, err = c.PatientsOf(ctx, i.SOPInstanceUID); err != nil {
			return nil, err
		}
	}
	return c.nearest(ctx, i.Kind, signature, q, i.SOPInstanceUID)
}

// Search finds the cases that look like an image, and tags it if there is a model. It stores nothing.
func (c *Catalogue) Search(ctx context.Context, img *intake.Image, q Query) ([]Match, *store.Tagging, error) {
	var signature store.Signature
	probe := &store.Instance{Kind: img.Kind, Header: img.Header}
	if err := c.examine(ctx, probe, &signature, img.WorkingCopy); err != nil {
		return nil, nil, err
	}
	signature.Versions = store.Versions{Model: probe.Model(), Encoder: probe.Encoder}
	if !q.OwnPatient {
		q.NotPatients = c.PatientsOfFile(img)
	}
	matches, err := c.nearest(ctx, img.Kind, signature, q, "")
	return matches, probe.Tagging, err
}

// PatientsOfFile returns the patients whom a file may show. It is unknown which
// archive it is from, so its ID counts in all of them.
func (c *Catalogue) PatientsOfFile(img *intake.Image) (patients []string) {
	if img.PatientID == "" && img.Subject != nil {
		return []string{store.Patient{}.Key(img.StudyInstanceUID)}
	}
	for _, archive := range append(slices.Collect(maps.Keys(c.Config.Archives)), config.Imported) {
		if img.PatientID != "" {
			patients = append(patients, store.Patient{Issuer: Issuer(c.Config, archive, img.Issuer), ID: img.PatientID}.Key(""))
		}
	}
	return patients
}

// PatientsOf returns the patient of an image in each archive that holds it.
func (c *Catalogue) PatientsOf(ctx context.Context, uid string) (patients []string, err error) {
	copies, err := c.Store.Instances(ctx, store.Selection{UID: uid}, 100)
	for _, i := range copies {
		patients = append(patients, i.PatientKey())
	}
	return patients, err
}

// nearest shortlists by key, re-ranks by the longer cues, and lists each UID but self once.
func (c *Catalogue) nearest(ctx context.Context, kind string, query store.Signature, q Query, self string) ([]Match, error) {
	if q.Kinds != nil && !slices.Contains(q.Kinds, kind) {
		return nil, nil
	}
	c.Precedence.Searching()
	q.Kinds = []string{kind}
	ids, err := c.Store.Nearest(ctx, &query.Signature.Key, q.Filter, max(tagger.Shortlist, 3*q.K))
	if err != nil {
		return nil, err
	}
	signatures, err := c.Store.Signatures(ctx, ids...)
	if err != nil {
		return nil, err
	}
	candidates, order := make([]tagger.Case, len(ids)), make([]int, len(ids))
	for n, id := range ids {
		s := signatures[id]
		if s.Model != query.Model { // two models' beliefs do not compare, nor two encoders' embeddings
			s.Belief = nil
		}
		if s.Encoder != query.Encoder {
			s.Embedding = nil
		}
		candidates[n], order[n] = s.Case, n
	}
	distances := tagger.Rerank(query.Case, candidates)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })

	var matches []Match
	listed := map[string]bool{self: true}
	// One more than K allows for self. A second batch is rare: it makes up for copies and deletions.
	for batch := range slices.Chunk(order, q.K+1) {
		wanted := make([]int64, len(batch))
		for k, n := range batch {
			wanted[k] = ids[n]
		}
		records, err := c.Store.InstancesByID(ctx, wanted)
		if err != nil {
			return nil, err
		}
		for _, n := range batch {
			if i := records[ids[n]]; i != nil && !listed[i.SOPInstanceUID] {
				listed[i.SOPInstanceUID] = true
				matches = append(matches, Match{i, distances[n]})
			}
		}
		if len(matches) >= q.K {
			return matches[:q.K], nil
		}
	}
	return matches, nil
}
