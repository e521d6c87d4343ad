package colposcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/atlas"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// By is what a search compares.
type By string

// The kinds of query.
const (
	ByRegion By = "region"
	ByCase   By = "case"
	ByWords  By = "words"
	ByLook   By = "look"
)

// Query says what to compare, how, and among which cases.
type Query struct {
	K int
	// By may be empty: then it is the one region, or the whole case if there are more, or the look if there is none.
	By By
	// Region counts from 1, and picks one of the marking's.
	Region       int
	Weights      cervigram.Cues
	Method       cervigram.Method
	Types        []cervigram.RegionType
	AcrossStages bool
	OwnPatient   bool
	atlas.Filter
}

// Probe is what a search starts from: words, or a photograph with or without a marking.
type Probe struct {
	Words string
	Stage cervigram.Stage
	// Marking is nil for an unmarked photograph.
	Marking *store.Marking

	look     cervigram.Key
	patients []string
	self     string
}

// Stored makes a probe of a stored image. Its marking is the one drawn, if any; else the one with the ID, if
// not 0; else the caller's own; else the newest that a person made and that has a region.
func (c Clinic) Stored(ctx context.Context, i *store.Instance, drawn *cervigram.Marking, id int64, caller string) (*Probe, error) {
	known, err := c.change(ctx, i, nil, nil)
	if err != nil {
		return nil, err
	}
	p := &Probe{Stage: known.Stage, self: i.SOPInstanceUID}
	copy(p.look[:], known.Look)
	if p.patients, err = c.Catalogue.PatientsOf(ctx, i.SOPInstanceUID); err != nil {
		return nil, err
	}
	switch {
	case drawn != nil:
		photograph, err := c.Catalogue.WorkingCopy(ctx, known.Image)
		if err != nil {
			return nil, err
		}
		return p, p.draw(photograph, known.Image.Size(), *drawn)
	case id != 0:
		p.Marking, err = known.Marking(id)
		return p, err
	}
	for _, m := range known.Markings {
		if m.Author == caller && m.ObjectUID == "" {
			p.Marking = m
			break
		}
		if !m.Proposal && len(m.Marking.Regions) > 0 && (p.Marking == nil || m.UpdatedAt.After(p.Marking.UpdatedAt)) {
			p.Marking = m
		}
	}
	return p, nil
}

// Uploaded makes a probe of a file, of which nothing is stored. drawn may be nil.
func (c Clinic) Uploaded(img *intake.Image, drawn *cervigram.Marking) (*Probe, error) {
	p := &Probe{Stage: img.Stage, look: cervigram.Look(img.Photograph), patients: c.Catalogue.PatientsOfFile(img)}
	if drawn == nil {
		return p, nil
	}
	return p, p.draw(img.Photograph, img.Size(), *drawn)
}

func (p *Probe) draw(photograph image.Image, size image.Point, drawn cervigram.Marking) error {
	p.Marking = &store.Marking{Landmark: store.OwnLandmark, Size: size, Marking: Normal(drawn)}
	signature, err := cervigram.Describe(photograph, size, p.Marking.Marking)
	if err == nil {
		p.Marking.Signature, err = signature.MarshalBinary()
	}
	return err
}

// Match is a similar case. The result's ID is that of the marking that matched, or 0 in a search by look.
type Match struct {
	*Case
	cervigram.Result
}

// Search returns the nearest cases, each UID once, and what it compared.
func (c Clinic) Search(ctx context.Context, p *Probe, q Query) ([]Match, By, error) {
	if !q.OwnPatient {
		q.NotPatients = p.patients
	}
	by, regions, err := p.compile(q)
	if err != nil {
		return nil, "", err
	}
	if by == ByLook && q.Stages == nil && !q.AcrossStages && p.Stage != cervigram.UnknownStage {
		q.Stages = []cervigram.Stage{p.Stage, cervigram.UnknownStage}
	}
	// Several authors may mark one photograph, and several archives hold it.
	for regions.K = 2*q.K + 2; ; regions.K = min(8*regions.K, cervigram.MaxResults) {
		var hits []atlas.Hit
		if by == ByLook {
			hits, err = c.Catalogue.Atlas.Looks(ctx, c.Catalogue.Store, &p.look, regions.K, q.Filter)
		} else {
			hits, err = c.Catalogue.Atlas.Regions(ctx, c.Catalogue.Store, regions, q.Filter)
		}
		if err != nil {
			return nil, "", err
		}
		matches, err := c.resolve(ctx, hits, q, p.self)
		if err != nil || len(matches) == q.K || len(hits) < regions.K || regions.K == cervigram.MaxResults {
			return matches, by, err
		}
	}
}

func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", cervigram.ErrQuery, fmt.Sprintf(format, args...))
}

// compile decides what to compare.
func (p *Probe) compile(q Query) (by By, regions cervigram.Query, err error) {
	var signature cervigram.Signature
	if p.Marking != nil {
		if signature, err = atlas.Signature(p.Marking, q.Method); err != nil {
			return "", regions, err
		}
	}
	n := len(signature.Regions)
	switch by = q.By; {
	case p.Words != "":
		if by = ByWords; q.By != "" || q.Region != 0 {
			return "", regions, badQuery("words go with neither by nor region")
		}
		regions, err = cervigram.ByWords(p.Words)
	case by == ByLook || (by == "" && n == 0 && q.Region == 0):
		if q.Types != nil || q.Region != 0 || q.Weights != (cervigram.Cues{}) || q.Method != cervigram.Polar {
			return "", regions, badQuery("a search by overall look has no regions, so it takes no region, type, weights or method; mark a region first")
		}
		return ByLook, regions, nil
	case n == 0 || q.Region > n:
		return "", regions, badQuery("there is no region %d: the marking has %d", max(q.Region, 1), n)
	case q.Region > 0 || (n == 1 && by != ByCase):
		by, regions = ByRegion, cervigram.ByRegion(signature.Regions[max(q.Region, 1)-1])
	case by == ByRegion:
		return "", regions, badQuery("the marking has %d regions; say which with region", n)
	default:
		by, regions = ByCase, cervigram.ByCase(signature)
	}
	regions.Weights, regions.Method, regions.Types = q.Weights, q.Method, q.Types
	regions.Stage, regions.AcrossStages = p.Stage, q.AcrossStages || q.Stages != nil
	return by, regions, err
}

// resolve reads the cases of the first K different images, but for those that have changed since the search.
func (c Clinic) resolve(ctx context.Context, hits []atlas.Hit, q Query, self string) (matches []Match, _ error) {
	listed := map[string]bool{self: true}
	for _, hit := range hits {
		i, err := c.Catalogue.Store.InstanceByID(ctx, hit.Instance)
		if err == nil && listed[i.SOPInstanceUID] {
			continue
		}
		var known *Case
		if err == nil {
			known, err = c.Case(ctx, i)
		}
		if err == nil && hit.ID != 0 {
			var m *store.Marking
			m, err = known.Marking(hit.ID)
			if err == nil && slices.ContainsFunc(hit.Matches, func(pair cervigram.Match) bool { return pair.Region >= len(m.Marking.Regions) }) {
				continue
			}
		}
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for n := range hit.Matches { // a query of one region knows it as its first
			hit.Matches[n].Query += cmp.Or(q.Region, 1) - 1
		}
		listed[i.SOPInstanceUID] = true
		if matches = append(matches, Match{known, hit.Result}); len(matches) == q.K {
			break
		}
	}
	return matches, nil
}
