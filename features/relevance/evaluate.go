package relevance

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/simd"
)

// A Verdict says whether a ranking is worth offering, or why not. It is a stored format.
type Verdict string

// These are the verdicts.
const (
	// Better is that of a ranking that beats the plain search, by more than chance could explain.
	Better Verdict = "better"
	// TooFew is that of a finding that fewer than [MinPatients] have.
	TooFew Verdict = "too_few"
	// NoBetter is that of a finding that the pictures do not predict, or that the plain search serves as well.
	NoBetter Verdict = "no_better"
	// RepeatsBodyPart is that of a finding which says little more than what part of the body an image shows.
	RepeatsBodyPart Verdict = "repeats_body_part"
)

const (
	// A ranking must reach leastKappa, and beat the plain search by leastGain and by leastErrors standard errors.
	leastKappa  = 0.2
	leastGain   = 0.05
	leastErrors = 3
	// bodyPartKappa is the agreement with the average case of the same body part from which a finding repeats that part.
	bodyPartKappa = 0.9
	// evidentKappa is the plain search's agreement from which a finding is taken to repeat the body part, where most
	// cases have none that is known. The plain search tells body parts apart that well, and hardly anything else.
	evidentKappa = 0.6
)

// An Evaluation compares a ranking with the plain search. Each example is a query among the other patients' examples of
// its body part, and is ranked as by [Ranking.Costs]. It is stored as JSON.
type Evaluation struct {
	Verdict  Verdict `json:"verdict"`
	Cases    int     `json:"cases"`
	Patients int     `json:"patients"`
	// Kappa is the agreement between a query's value and the mean of its first ten results, where 0 is chance and 1 is
	// perfect. It is Cohen's kappa with quadratic weights, on the ranks of numbers or on the shares of categories.
	Kappa float64 `json:"kappa"`
	// PlainKappa is the same for the plain search.
	PlainKappa float64 `json:"plain_kappa"`
}

func evaluate(al *algebra.Algebra, examples []Example, l *learnt) Evaluation {
	all := make([]*Example, len(examples))
	keys := make([]radiograph.Key, len(examples))
	var withoutBodyPart int
	for n := range examples {
		all[n] = &examples[n]
		keys[n] = examples[n].Signature.Key
		if examples[n].BodyPart == "" {
			withoutBodyPart++
		}
	}
	targets := targetsOf(all)

	// These have the mean target of each query's first results, and of all its candidates.
	ranked := simd.NewMatrix(targets.Rows, targets.Cols)
	plain := simd.NewMatrix(targets.Rows, targets.Cols)
	ofBodyPart := simd.NewMatrix(targets.Rows, targets.Cols)
	al.Each(len(examples), func(_ context.Context, query int) error {
		candidates := candidatesOf(examples, keys, query)
		byRanking, byLook := searchBothWays(examples, l, query, candidates)
		setToMean(ranked.Row(query), targets, byRanking)
		setToMean(plain.Row(query), targets, byLook)
		setToMean(ofBodyPart.Row(query), targets, candidates)
		return nil
	})

	patients := groupByPatient(all)
	everyone := slices.Concat(patients...)
	e := Evaluation{
		Verdict:    NoBetter,
		Cases:      len(examples),
		Patients:   len(patients),
		Kappa:      kappa(targets, ranked, everyone),
		PlainKappa: kappa(targets, plain, everyone),
	}
	followsKnownParts := kappa(targets, ofBodyPart, everyone) >= bodyPartKappa
	followsUnknownParts := 2*withoutBodyPart > len(examples) && e.PlainKappa >= evidentKappa
	// A plain search that does worse than chance is only unlucky, which is no merit of the ranking.
	gain := e.Kappa - max(e.PlainKappa, 0)
	neededGain := max(leastGain, leastErrors*errorOfGain(targets, ranked, plain, patients))
	switch {
	case followsKnownParts || followsUnknownParts:
		e.Verdict = RepeatsBodyPart
	case e.Kappa >= leastKappa && gain >= neededGain:
		e.Verdict = Better
	}
	return e
}

// candidatesOf returns the other patients' examples of a query's body part, nearest by key first.
func candidatesOf(examples []Example, keys []radiograph.Key, query int) (candidates []int) {
	for n := range examples {
		if examples[n].Patient != examples[query].Patient && examples[n].BodyPart == examples[query].BodyPart {
			candidates = append(candidates, n)
		}
	}
	distances := make([]uint32, len(keys))
	radiograph.KeyDistances(&keys[query], keys, distances)
	slices.SortFunc(candidates, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return candidates
}

// searchBothWays returns the first results of a query with the ranking, and those of the plain search.
func searchBothWays(examples []Example, l *learnt, query int, candidates []int) (byRanking, byLook []int) {
	shortlist := candidates[:min(len(candidates), Shortlist)]
	cases := make([]tagger.Case, len(shortlist))
	for n, candidate := range shortlist {
		cases[n] = examples[candidate].Case
	}
	distances := tagger.Rerank(examples[query].Case, cases)

	scores := l.Fits[l.FoldOfExample[query]].HeldOut
	costs := Remoteness(distances)
	for n, candidate := range shortlist {
		costs[n] += gap(scores.Row(query), scores.Row(candidate))
	}
	return cheapest(shortlist, costs), cheapest(shortlist, distances[:min(len(distances), tagger.Shortlist)])
}

// cheapest returns the [firstResults] of the candidates that have a cost.
func cheapest(candidates []int, costs []float64) []int {
	order := make([]int, len(costs))
	for n := range order {
		order[n] = n
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	first := order[:min(len(order), firstResults)]
	for n, place := range first {
		first[n] = candidates[place]
	}
	return first
}

// setToMean sets out, which is all zeros, to the mean of some rows.
func setToMean(out []float32, m simd.Matrix, rows []int) {
	for _, row := range rows {
		for column, value := range m.Row(row) {
			out[column] += value / float32(len(rows))
		}
	}
}

// kappa returns 1 less the mean squared difference between some rows of two matrices, as a share of what that would be
// if the rows were paired by chance.
func kappa(a, b simd.Matrix, rows []int) float64 {
	var observed, byChance float64
	count := float64(len(rows))
	for column := range a.Cols {
		var sumA, sumB float64
		for _, row := range rows {
			x, y := float64(a.Row(row)[column]), float64(b.Row(row)[column])
			sumA += x
			sumB += y
			observed += (x - y) * (x - y)
			byChance += x*x + y*y
		}
		byChance -= 2 * sumA * sumB / count
	}
	if byChance < tiny {
		// All the values are the same.
		return 0
	}
	return 1 - observed/byChance
}

// errorOfGain returns the standard error of the difference between two kappas, by a bootstrap over the patients.
func errorOfGain(targets, ranked, plain simd.Matrix, patients [][]int) float64 {
	const resamples = 200
	random := rand.New(rand.NewPCG(1, 1))
	gains := make([]float64, resamples)
	var rows []int
	for n := range gains {
		rows = rows[:0]
		for range patients {
			rows = append(rows, patients[random.IntN(len(patients))]...)
		}
		gains[n] = kappa(targets, ranked, rows) - kappa(targets, plain, rows)
	}
	return deviation(gains)
}
