package api

import (
	"context"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/intake"
)

// LesionQuery are the parameters of a search that only cervigrams have.
type LesionQuery struct {
	By           string   `query:"by" enum:"region,case,look" doc:"By default the marking's one region, the whole case if it has more, and the overall look if none"`
	Region       int      `query:"region" minimum:"0" doc:"Which of the marking's regions, from 1"`
	Weights      []string `query:"weights" doc:"How much each cue counts, as in location=2,colour=1; one that is not named counts 0. By default all are equal."`
	Method       string   `query:"method" enum:"default,paper,angle-histogram,r-histogram" doc:"How locations are compared"`
	Type         []string `query:"type" doc:"Only regions of these types"`
	Stage        []string `query:"stage" doc:"Only photographs of these stages"`
	AcrossStages bool     `query:"across_stages" doc:"Compare colour even with photographs of another stage"`
	Proposals    bool     `query:"proposals" doc:"Also search the markings that no person has confirmed"`
	Histology    []string `query:"histology" doc:"Only cases with one of these findings"`
	HPV          []string `query:"hpv" doc:"negative, positive, or genotypes"`
	Swede        string   `query:"swede" pattern:"^(\\d\\d?(-\\d\\d?)?)?$" doc:"A Swede score or a range, as in 5-10"`
}

// forRadiograph refuses the parameters rather than let them go unheeded.
func (in LesionQuery) forRadiograph() error {
	if reflect.ValueOf(in).IsZero() {
		return nil
	}
	return problemf(http.StatusBadRequest, "the image is a radiograph, and regions, weights, stages and findings are for cervigrams")
}

func (in LesionQuery) query(among catalogue.Query) (q colposcopy.Query, err error) {
	q = colposcopy.Query{K: among.K, By: colposcopy.By(in.By), Region: in.Region, AcrossStages: in.AcrossStages, OwnPatient: among.OwnPatient}
	q.Filter.Filter, q.Proposals = among.Filter, in.Proposals
	if err := q.Method.UnmarshalText([]byte(in.Method)); err != nil {
		return q, err
	}
	if q.Weights, err = parseWeights(in.Weights); err != nil {
		return q, err
	}
	for _, name := range in.Type {
		q.Types = append(q.Types, cervigram.RegionType(name))
	}
	for _, name := range in.Stage {
		stage, err := parseStage(name)
		if q.Stages = append(q.Stages, stage); err != nil {
			return q, err
		}
	}
	for _, term := range in.Histology {
		q.Findings.Histology = append(q.Findings.Histology, findings.Histology(term))
	}
	for _, text := range in.HPV {
		result, err := findings.HPV(text)
		if q.Findings.HPV = append(q.Findings.HPV, result); err != nil || result == "" {
			return q, problemf(http.StatusBadRequest, "hpv is %.40q; it must be negative, positive or a genotype", text)
		}
	}
	if in.Swede != "" {
		ends := strings.Split(in.Swede, "-")
		least, _ := strconv.Atoi(ends[0]) // the pattern has been checked
		most, _ := strconv.Atoi(ends[len(ends)-1])
		q.Findings.MinSwede, q.Findings.MaxSwede = new(min(least, most)), new(max(least, most))
	}
	return q, nil
}

func parseWeights(terms []string) (w cervigram.Cues, _ error) {
	cues := map[string]*float64{"location": &w.Location, "colour": &w.Colour, "color": &w.Colour, "texture": &w.Texture, "size": &w.Size}
	for _, term := range terms {
		name, number, _ := strings.Cut(strings.ReplaceAll(term, ":", "="), "=")
		weight, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		cue := cues[strings.TrimSpace(name)]
		if cue == nil || err != nil || !(weight >= 0) || math.IsInf(weight, 0) {
			return w, problemf(http.StatusBadRequest, "weights: %.40q is not location, colour, texture or size with a number from 0, as in colour=2", term)
		}
		*cue = weight
	}
	if terms != nil && w == (cervigram.Cues{}) {
		return w, problemf(http.StatusBadRequest, "weights: at least one must be above 0")
	}
	return w, nil
}

// Compared says what a search for cervigrams started from.
type Compared struct {
	By      string   `json:"by" enum:"region,case,words,look"`
	Stage   string   `json:"stage"`
	Marking *Marking `json:"marking,omitempty"`
}

func (c *call) lesions(ctx context.Context, p *colposcopy.Probe, in Query) (*Results, error) {
	if !c.SeesKind(intake.Cervigram) {
		return nil, errNoCervigrams
	}
	among, err := c.query(in)
	if err != nil {
		return nil, err
	}
	q, err := in.query(among)
	if err != nil {
		return nil, err
	}
	matches, by, err := c.clinic().Search(ctx, p, q)
	if err != nil {
		return nil, err
	}
	out := &Results{Results: []Result{}, Query: &Compared{By: string(by), Stage: p.Stage.String()}}
	if p.Marking != nil && by != colposcopy.ByLook {
		described, err := c.marking(p.Marking)
		if out.Query.Marking = &described; err != nil {
			return nil, err
		}
	}
	for _, m := range matches {
		r := Result{Summary: c.summary(m.Image), Distance: m.Distance, Matches: m.Matches}
		if r.Cervigram, err = c.cervigram(m.Case, m.ID); err != nil {
			return nil, err
		}
		if by != colposcopy.ByLook {
			r.Cues = &m.Cues
		}
		out.Results = append(out.Results, r)
	}
	return out, nil
}

var errNoCervigrams = problemf(http.StatusForbidden, "this needs the grant cervigrams")
