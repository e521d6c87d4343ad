package api

import (
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

// CervigramQuery has the parameters of a search that only cervigrams have.
type CervigramQuery struct {
	By           string   `query:"by" enum:"region,case,look" doc:"By default the marking's one region, the whole case if it has more, and the overall look if none"`
	Region       int      `query:"region" minimum:"0" doc:"Which of the marking's regions, from 1"`
	Weights      []string `query:"weights" doc:"How much each cue counts, as in location=2,colour=1; one that is not named counts 0. By default all are equal."`
	Method       string   `query:"method" enum:"default,paper,angle-histogram,r-histogram" doc:"How locations are compared"`
	Type         []string `query:"type" doc:"Only regions of these types"`
	Stage        []string `query:"stage" doc:"Only photographs of these stages"`
	AcrossStages bool     `query:"across_stages" doc:"Compare colour even with photographs of another stage"`
	Proposals    bool     `query:"proposals" doc:"Also search the markings that no person has confirmed"`
	CervigramFilters
}

// refuseCervigramParameters returns an error if a search for another kind has a marking or any of [CervigramQuery].
// Otherwise they would be silently ignored.
func refuseCervigramParameters(query parsedQuery, kind record.Kind) error {
	if query.marking != (cervigrams.MarkingChoice{}) {
		return cervigrams.ErrNotCervigram
	}
	if !reflect.ValueOf(query.parameters.CervigramQuery).IsZero() {
		const format = "the image is a %s, and regions, weights, stages, histology, hpv and swede are for cervigrams"
		return problemf(http.StatusBadRequest, format, kind)
	}
	return nil
}

// parse joins the parameters with the part of a query that every kind has.
func (in CervigramQuery) parse(common record.Query) (query cervigrams.Query, err error) {
	query = cervigrams.Query{
		K:             common.K,
		By:            cervigrams.By(in.By),
		Region:        in.Region,
		AcrossStages:  in.AcrossStages,
		OwnPatient:    common.OwnPatient,
		OnePerPatient: common.OnePerPatient,
	}
	query.Filter.Filter = common.Filter
	query.Proposals = in.Proposals

	if err := query.Method.UnmarshalText([]byte(in.Method)); err != nil {
		return query, err
	}
	query.Weights, err = parseWeights(in.Weights)
	if err != nil {
		return query, err
	}
	for _, name := range in.Type {
		query.Types = append(query.Types, cervigram.RegionType(name))
	}
	for _, name := range in.Stage {
		stage, err := parseStage(name)
		if err != nil {
			return query, err
		}
		query.Stages = append(query.Stages, stage)
	}
	query.Findings, err = in.parseFindings()
	return query, err
}

// parseWeights reads terms such as colour=2 or colour:2.
func parseWeights(terms []string) (cervigram.Cues, error) {
	var weights cervigram.Cues
	cues := map[string]*float64{
		"location": &weights.Location,
		"colour":   &weights.Colour,
		"color":    &weights.Colour,
		"texture":  &weights.Texture,
		"size":     &weights.Size,
	}
	for _, term := range terms {
		name, number, _ := strings.Cut(strings.ReplaceAll(term, ":", "="), "=")
		cue := cues[strings.TrimSpace(name)]
		weight, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		// NaN fails the comparison too.
		isWeight := err == nil && weight >= 0 && !math.IsInf(weight, 0)
		if cue == nil || !isWeight {
			const format = "weights: %.40q is not location, colour, texture or size with a number from 0, as in colour=2"
			return weights, problemf(http.StatusBadRequest, format, term)
		}
		*cue = weight
	}
	if terms != nil && weights == (cervigram.Cues{}) {
		return weights, problemf(http.StatusBadRequest, "weights: at least one must be above 0")
	}
	return weights, nil
}
