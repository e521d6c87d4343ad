package main

import (
	"fmt"
	"math"
	"slices"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// jointBox is where the data set's notes put the joint space.
const jointBox = "box=10,75,204,85"

// measureBox prints the kappa of a search by a box round the joint. The ranking "grade" must have been learnt.
func measureBox(s *site) {
	rig.Table("kappa of the grade", "folds 0 to 2", "folds 3 and 4", "all", "target")
	row := func(title string, outcomes []outcome, least float64) {
		tuning, untouched, all := byFolds(outcomes, kappa)
		var target string
		if least > 0 {
			target = rig.Target(fmt.Sprintf("at least %.2f", least), min(untouched, all) >= least)
		}
		rig.Row(title, threePlaces(tuning), threePlaces(untouched), threePlaces(all), target)
	}
	row("a box round the joint", s.outcomesOf(jointBox), 0.60)
	row("the box with `like`", s.outcomesOf(jointBox+"&like=grade"), 0)

	reframed := slices.Clone(s.knees)
	for n := range reframed {
		reframed[n].picture = corpus.NewReframing(n).Image(reframed[n].picture)
	}
	other := serve(s.t, reframed)
	row("the box, among shifted, scaled and mirrored cases", other.outcomesOfUploads(s.knees, jointBox), 0.55)
	row("the plain search among those", other.outcomesOfUploads(s.knees, ""), 0)
}

// outcomesOfUploads is [site.outcomesOf] for queries that are sent as files.
func (s *site) outcomesOfUploads(queries []knee, parameters string) (outcomes []outcome) {
	for _, query := range queries {
		object := phantom.Wrap(query.picture, phantom.Options{PatientID: query.patient})
		results := akintest.Call[api.Results](s.Akin, "POST /search?"+parameters, akintest.Encode(s.t, object)).Results
		var sum float64
		for _, result := range results {
			if result.Patient.ID == query.patient {
				s.t.Fatalf("the patient %s is among their own results", query.patient)
			}
			sum += float64(s.grades[result.SOPInstanceUID])
		}
		outcomes = append(outcomes, outcome{query: query, value: math.Round(sum / float64(len(results)))})
	}
	return outcomes
}
