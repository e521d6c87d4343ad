package tagger

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/irma"
	"example.com/akin/internal/simd"
)

func TestHeldOutScoresAreThoseOfARefitWithoutTheGroup(t *testing.T) {
	const n, classes = 230, 3
	r := rand.New(rand.NewPCG(1, 1))
	vectors, targets, groupOf := make([][]int8, n), simd.NewMatrix(n, classes), make([]int, n)
	for i := range vectors {
		for range 70 {
			vectors[i] = append(vectors[i], int8(r.IntN(100)))
		}
		targets.Row(i)[r.IntN(classes)], groupOf[i] = 1, min(i, r.IntN(n)/40*40+40)
	}
	for _, landmarks := range [][]int{spread(n, n), spread(n, 75)} {
		al, regressor := &algebra{ctx: t.Context()}, newRegressor(vectors, landmarks)
		regressor.Gain = falloff / regressor.medianDistance()
		groups := membersOf(groupOf)
		held := newRidge(al, regressor.kernelMatrix(al, vectors), landmarks).heldOut(al, targets, groups)
		if al.err != nil {
			t.Fatal(al.err)
		}
		for _, group := range [][]int{groups[0], slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) })} {
			// Nyström's normal equations, (KᵀK + λ·Kmm)·α = KᵀY, in double precision.
			m := len(landmarks)
			kernel, system, y := mat.NewDense(n, m, nil), mat.NewDense(m, m, nil), mat.NewDense(n, 1, nil)
			for i, v := range vectors {
				for l, k := range regressor.kernelRow(v) {
					kernel.Set(i, l, float64(k)*indicator(!slices.Contains(group, i)))
				}
				y.Set(i, 0, float64(targets.Row(i)[0]))
			}
			system.Mul(kernel.T(), kernel)
			for a, i := range landmarks {
				for b, k := range regressor.kernelRow(vectors[i]) {
					system.Set(a, b, system.At(a, b)+ridgeWeight*(float64(k)+jitter*indicator(a == b)))
				}
			}
			var moments, alpha mat.Dense
			moments.Mul(kernel.T(), y)
			if err := alpha.Solve(system, &moments); err != nil {
				t.Fatal(err)
			}
			for _, i := range group {
				want := 0.0
				for l, k := range regressor.kernelRow(vectors[i]) {
					want += float64(k) * alpha.At(l, 0)
				}
				if got := float64(held.Row(i)[0]); !(math.Abs(got-want) < 0.02) {
					t.Errorf("%d landmarks, a group of %d: sample %d scores %.3f, want %.3f", m, len(group), i, got, want)
				}
			}
		}
	}
}

func TestRareCodesKeepALandmark(t *testing.T) {
	samples := make([]sample, 1000)
	for i := range samples {
		samples[i].Code = irma.Unknown.WithAxis(irma.Anatomy, "500")
	}
	samples[777].Code, samples[5].Trusted = irma.Unknown.WithAxis(irma.Anatomy, "800"), true
	if got := chooseLandmarks(samples, 10); len(got) != 10 || !slices.Contains(got, 777) || !slices.Contains(got, 5) {
		t.Errorf("the landmarks are %v", got)
	}
}

func TestMirroringTwiceGivesTheCodeBack(t *testing.T) {
	const digits = "0123456789ab*"
	for i := range len(digits) * len(digits) * len(digits) {
		value := string([]byte{digits[i%13], digits[i/13%13], digits[i/169]})
		if code, err := irma.ParseCode("1121-" + value + "-" + value + "-700"); err == nil && mirrored(mirrored(code)) != code {
			t.Errorf("%s becomes %s, then %s", code, mirrored(code), mirrored(mirrored(code)))
		}
	}
	if got := mirrored(irma.MustParseCode("1121-4a0-414-700")); got.String() != "1121-490-415-700" {
		t.Errorf("an oblique left hand becomes %s", got)
	}
}

func TestTheAnswerStopsWhereTheClassesDisagree(t *testing.T) {
	var codes []irma.Code
	for _, value := range []string{"414", "415", "500", "511", "9", "411"} {
		codes = append(codes, irma.Unknown.WithAxis(irma.Anatomy, value))
	}
	table := newCostTable(irma.Builtin(), irma.Anatomy, codes)
	for want, p := range map[string][]float64{
		"414": {0.8, 0.2}, "41*": {0.35, 0.35, 0, 0, 0, 0.3}, "***": {0.35, 0, 0.35, 0, 0.3}, "500": {0, 0, 0.999, 0.001}, "9**": {0.05, 0, 0, 0, 0.95},
	} {
		if got := table.best(p); got != want {
			t.Errorf("%v gives %s, want %s", p, got, want)
		}
	}
}
