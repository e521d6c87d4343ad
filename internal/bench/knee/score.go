package main

import "math"

// outcome is a query with one number that was measured of its results.
type outcome struct {
	query knee
	value float64
}

// outcomesOf searches with every knee, and gives each the rounded mean grade of its first ten results.
func (s *site) outcomesOf(parameters string) (outcomes []outcome) {
	for _, query := range s.knees {
		results := s.similar(query, parameters)
		var sum float64
		for _, uid := range results {
			sum += float64(s.grades[uid])
		}
		outcomes = append(outcomes, outcome{query: query, value: math.Round(sum / float64(len(results)))})
	}
	return outcomes
}

// byFolds returns a score of the queries of the folds that settings were chosen on, of the other folds, and of all.
func byFolds(outcomes []outcome, score func([]outcome) float64) (tuning, untouched, all float64) {
	var ofTuning, ofUntouched []outcome
	for _, o := range outcomes {
		if o.query.fold <= lastTuningFold {
			ofTuning = append(ofTuning, o)
		} else {
			ofUntouched = append(ofUntouched, o)
		}
	}
	return score(ofTuning), score(ofUntouched), score(outcomes)
}

// kappa returns Cohen's kappa, with quadratic weights, between the queries' grades and their values.
func kappa(outcomes []outcome) float64 {
	square := func(x float64) float64 { return x * x }
	var observed, byChance float64
	for _, o := range outcomes {
		grade := float64(o.query.grade)
		observed += square(grade - o.value)
		for _, other := range outcomes {
			byChance += square(grade-other.value) / float64(len(outcomes))
		}
	}
	return 1 - observed/byChance
}

func meanValue(outcomes []outcome) (mean float64) {
	for _, o := range outcomes {
		mean += o.value / float64(len(outcomes))
	}
	return mean
}
