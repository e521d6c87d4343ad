package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/internal/simd"
)

func randomValues[T int32 | uint32 | float32](r *rand.Rand, n int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = T(int32(r.Uint32())>>r.IntN(20)>>11) / 2
	}
	return v
}

// expectAsPlainGo checks that a seeded function returns the same with the assembly as without it.
func expectAsPlainGo(t *testing.T, run func(*rand.Rand) []any) {
	t.Helper()
	defer func() { useAssembly = simd.HasAVX2() }()
	useAssembly = false
	want := run(rand.New(rand.NewPCG(1, 2)))
	useAssembly = simd.HasAVX2()
	got := run(rand.New(rand.NewPCG(1, 2)))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWaveletKernelsMatchPlainGoAndKeepToTheirRow(t *testing.T) {
	expectAsPlainGo(t, func(r *rand.Rand) (results []any) {
		const capacity = 48
		integers := func() []int32 { return randomValues[int32](r, capacity) }
		reals := func() []float32 { return randomValues[float32](r, capacity) }
		for n := range 41 {
			i := [...][]int32{integers(), integers(), integers(), integers()}
			f := [...][]float32{reals(), reals(), reals()}
			var words [2][capacity]uint16
			Lift53(0, i[0][:n], integers(), integers())
			Lift53(1, i[1][:n], integers(), integers())
			InterleaveIntegers(i[2][:n], integers(), integers())
			DequantiseIntegers(i[3][:n], randomValues[uint32](r, n))
			LiftReals(-0.44, f[0][:n], reals(), reals())
			InterleaveReals(f[1][:n], reals(), reals())
			DequantiseReals(f[2][:n], randomValues[uint32](r, n), 0.3)
			limits := []SampleRange{{-2048, 2047, 2048}, {-32768, 32767, 0}, {-32768, 32767, 32768}}[n%3]
			NarrowIntegers(words[0][:], integers()[:n], limits)
			NarrowReals(words[1][:], reals()[:n], limits)
			results = append(results, i, f, words)
		}
		return results
	})
}

func TestMagSgnMatchesPlainGoPastTheEndOfItsCode(t *testing.T) {
	expectAsPlainGo(t, func(r *rand.Rand) (results []any) {
		var m MagSgn
		for across := 1; across <= 40; across++ {
			code := make([]byte, r.IntN(20*across), 20*across+8)
			for i := range code {
				code[i] = byte(r.Uint32())
			}
			m.Start(append(code, 255, 255, 255, 255, 255, 255, 255, 255), across, r.UintN(6), maxVectorBound)
			for range 4 { // each row can add 6 to the bound
				sparse := r.IntN(3) == 0
				for i := range across {
					rho := uint16(r.UintN(16))
					if sparse && r.IntN(9) > 0 {
						rho = 0
					}
					known := rho & uint16(r.Uint32())
					m.Quads[i] = known<<12 | known&uint16(r.Uint32())<<8 | rho<<4 | uint16(r.UintN(16))
					m.Residuals[i] = uint8(min(rho, 1)) * uint8(1+r.IntN(5))
				}
				top, bottom := make([]uint32, 2*across+8), make([]uint32, 2*across+8)
				results = append(results, m.Decode(top[:2*across], bottom), top, bottom)
			}
		}
		return results
	})
}
