package tagger

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/internal/scratch"
	"example.com/akin/features/irma"
)

func TestHeldOutScoresAreThoseOfARefitWithoutTheGroup(t *testing.T) {
	const n, classes = 230, 3
	r := rand.New(rand.NewPCG(1, 1))
	vectors := make([][]int8, n)
	space := new(scratch.Space)
	targets := scratch.NewTable[float32](space, n, classes)
	groupOf := make([]int, n)
	for i := range vectors {
		for range 70 {
			vectors[i] = append(vectors[i], int8(r.IntN(100)))
		}
		row := make([]float32, classes)
		row[r.IntN(classes)] = 1
		targets.WriteRows(i, row)
		// Many samples are in a group of their own, and the rest share a few large ones.
		groupOf[i] = min(i, r.IntN(n)/40*40+40)
	}
	groups := membersOf(groupOf)
	largest := slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) })

	for _, landmarks := range [][]int{evenlySpaced(n, n), evenlySpaced(n, 75)} {
		al := algebra.New(t.Context())
		regressor := newRegressor(pick(vectors, landmarks))
		regressor.Gain = falloff / regressor.medianDistance()
		kernel := scratch.NewTable[float32](space, n, len(landmarks))
		regressor.fillKernel(al, kernel, func(i int) []int8 { return vectors[i] })
		heldOut := scratch.NewTable[float32](space, n, classes)
		newRidge(al, space, kernel, landmarks).scoreHeldOut(al, heldOut, targets, groups)
		if al.Err != nil {
			t.Fatal(al.Err)
		}
		for _, group := range [][]int{groups[0], largest} {
			alpha := refitWithout(t, group, regressor, vectors, landmarks, targets)
			for _, i := range group {
				want := 0.0
				for l, k := range regressor.kernelRow(vectors[i]) {
					want += float64(k) * alpha.At(l, 0)
				}
				got := float64(heldOut.Row(i)[0])
				if !(math.Abs(got-want) < 0.02) {
					t.Errorf("%d landmarks, a group of %d: sample %d scores %.3f, want %.3f",
						len(landmarks), len(group), i, got, want)
				}
			}
		}
	}
}

// refitWithout returns the first class's coefficients α from a fit to the samples outside a group. It solves Nyström's
// normal equations, (KᵀK + λ·Kmm)·α = KᵀY, in double precision.
func refitWithout(
	t *testing.T, group []int, r *regressor, vectors [][]int8, landmarks []int, targets algebra.Tall,
) *mat.Dense {
	t.Helper()
	n, m := len(vectors), len(landmarks)
	kernel := mat.NewDense(n, m, nil)
	y := mat.NewDense(n, 1, nil)
	for i, v := range vectors {
		if slices.Contains(group, i) {
			continue
		}
		for l, k := range r.kernelRow(v) {
			kernel.Set(i, l, float64(k))
		}
		y.Set(i, 0, float64(targets.Row(i)[0]))
	}
	system := mat.NewDense(m, m, nil)
	system.Mul(kernel.T(), kernel)
	for a, i := range landmarks {
		for b, k := range r.kernelRow(vectors[i]) {
			system.Set(a, b, system.At(a, b)+ridgeWeight*(float64(k)+jitter*indicator(a == b)))
		}
	}
	var moments, alpha mat.Dense
	moments.Mul(kernel.T(), y)
	if err := alpha.Solve(system, &moments); err != nil {
		t.Fatal(err)
	}
	return &alpha
}

func TestRareCodesKeepALandmark(t *testing.T) {
	samples := make([]sample, 1000)
	for i := range samples {
		samples[i].Code = irma.Unknown.WithAxis(irma.Anatomy, "500")
	}
	const rare, trusted = 777, 5
	samples[rare].Code = irma.Unknown.WithAxis(irma.Anatomy, "800")
	samples[trusted].Trusted = true
	got := chooseLandmarks(samples, 10)
	if len(got) != 10 || !slices.Contains(got, rare) || !slices.Contains(got, trusted) {
		t.Errorf("the landmarks are %v", got)
	}
}

func TestMirroringTwiceGivesTheCodeBack(t *testing.T) {
	const digits = "0123456789ab*"
	const n = len(digits)
	// Every value of three positions is tried, as the direction and as the anatomy.
	for i := range n * n * n {
		value := string([]byte{digits[i%n], digits[i/n%n], digits[i/(n*n)]})
		code, err := irma.ParseCode("1121-" + value + "-" + value + "-700")
		if err != nil {
			continue
		}
		if mirrored(mirrored(code)) != code {
			t.Errorf("%s becomes %s, then %s", code, mirrored(code), mirrored(mirrored(code)))
		}
	}
	got := mirrored(irma.MustParseCode("1121-4a0-414-700"))
	if got.String() != "1121-490-415-700" {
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
		"414": {0.8, 0.2},
		"41*": {0.35, 0.35, 0, 0, 0, 0.3},
		"***": {0.35, 0, 0.35, 0, 0.3},
		"500": {0, 0, 0.999, 0.001},
		"9**": {0.05, 0, 0, 0, 0.95},
	} {
		got := table.best(p)
		if got != want {
			t.Errorf("%v gives %s, want %s", p, got, want)
		}
	}
}
