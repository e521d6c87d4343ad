package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

const (
	// The ranking from fewKnown grades is learnt fewDraws times, from other cases each time.
	fewKnown = 200
	fewDraws = 3
	// Each of randomFindings has its own random values.
	randomFindings = 3
)

// measureLike prints the kappa of the plain search, and of the rankings from all the grades and from some.
func measureLike(s *site) {
	random := rand.New(rand.NewPCG(1, 2))
	trueGrade := func(k knee) int { return k.grade }
	tuning := slices.DeleteFunc(slices.Clone(s.knees), func(k knee) bool { return k.fold > lastTuningFold })

	rig.Table("kappa of the grade", "folds 0 to 2", "folds 3 and 4", "all", "as Akin shows it", "target")
	row := func(title string, ranking api.Ranking, least float64) {
		ofTuning, ofUntouched, all := byFolds(s.outcomesOf("like="+ranking.Name), kappa)
		var target string
		if least > 0 {
			target = rig.Target(fmt.Sprintf("at least %.2f", least), min(ofUntouched, all) >= least)
		}
		rig.Row(title, threePlaces(ofTuning), threePlaces(ofUntouched), threePlaces(all), shownFigures(ranking), target)
	}
	row("the plain search", api.Ranking{}, 0)
	row("`like`, every grade known", s.learn("grade", s.knees, trueGrade), 0.77)
	row("`like`, known in folds 0 to 2", s.learn("tuning", tuning, trueGrade), 0.77)
	for draw := range fewDraws {
		random.Shuffle(len(tuning), func(a, b int) { tuning[a], tuning[b] = tuning[b], tuning[a] })
		title := fmt.Sprintf("`like`, known for %d of those, draw %d", fewKnown, draw+1)
		row(title, s.learn(fmt.Sprint("few", draw), tuning[:fewKnown], trueGrade), 0.70)
	}

	rig.Table("random grades", "as Akin shows it", "target")
	for n := range randomFindings {
		known := s.knees[:len(s.knees)>>(2*n)]
		ranking := s.learn(fmt.Sprint("random", n), known, func(knee) int { return random.IntN(5) })
		target := rig.Target("not offered", ranking.State == "not_offered")
		rig.Row(fmt.Sprint("for ", len(known), " cases"), shownFigures(ranking), target)
	}
}

// learn gives some knees a finding, and waits until its ranking has been learnt.
func (s *site) learn(name string, knees []knee, valueOf func(knee) int) api.Ranking {
	var table strings.Builder
	fmt.Fprintf(&table, "sop_instance_uid,%s\n", name)
	for _, k := range knees {
		fmt.Fprintf(&table, "%s,%d\n", k.uid, valueOf(k))
	}
	akintest.Call[any](s.Akin, "POST /findings", []byte(table.String()))
	for {
		for _, ranking := range akintest.Call[api.Rankings](s.Akin, "GET /rankings", nil).Rankings {
			if ranking.Name == name && ranking.State != "learning" {
				return ranking
			}
		}
		time.Sleep(time.Second / 4)
	}
}

// shownFigures returns Akin's own measurement of a ranking.
func shownFigures(ranking api.Ranking) string {
	if ranking.Kappa == nil {
		return ""
	}
	return fmt.Sprintf("%.2f against %.2f", *ranking.Kappa, *ranking.PlainKappa)
}

func threePlaces(value float64) string { return fmt.Sprintf("%.3f", value) }
