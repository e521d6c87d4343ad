package jpeg

import "math"

// block holds 8×8 coefficients, and then samples, row by row. A reduced block
// uses the top left corner.
type block [64]float32

// weight tells where in a block a coefficient goes, and what it is multiplied by.
type weight struct {
	place  uint32
	factor float32
}

// newWeights returns the weights, in zigzag order (T.81 Figure A.6), for blocks
// that are decoded to side×side samples. They include the quantiser and the
// constant factor of the inverse DCT.
func newWeights(quant *[64]uint16, side int) (weights [64]weight) {
	var alias [8]int
	var gain [8]float64
	for u := range 8 {
		alias[u], gain[u] = fold(u, side)
	}
	// The zigzag order walks the 15 diagonals of the block, in alternate directions.
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			u := i
			v := diagonal - i
			if diagonal%2 == 1 {
				u, v = v, u
			}
			weights[k] = weight{
				place:  uint32(8*alias[v] + alias[u]),
				factor: float32(float64(quant[k]) * gain[u] * gain[v] / 8),
			}
			k++
		}
	}
	return weights
}

// fold tells what becomes of the cosine of frequency u when its 8 samples are
// averaged in groups down to side: a weaker cosine of a frequency below side, or
// nothing. So a small inverse DCT of the folded coefficients gives exactly the
// means of the full one.
func fold(u, side int) (alias int, gain float64) {
	if u == 0 {
		return 0, 1
	}
	if u%side == 0 {
		return u, 0
	}
	group := float64(8 / side)
	angle := float64(u) * math.Pi / 16
	gain = math.Sin(group*angle) / (group * math.Sin(angle))
	for u > side || u < 0 {
		if u < 0 {
			u = -u
		} else {
			u = 2*side - u
			gain = -gain
		}
	}
	return u, gain
}

// Each constant cN is √2·cos(Nπ/16). There is no c4, since that is 1.
const (
	c1 = 1.3870398453221475
	c2 = 1.3065629648763766
	c3 = 1.1758756024193588
	c5 = 0.7856949583871023
	c6 = 0.5411961001461971
	c7 = 0.2758993792829431
)

// inverse applies the inverse DCT (T.81 A.3.3) of side×side points. Each pass
// transforms the rows and writes them as columns.
func (b *block) inverse(side int) {
	switch side {
	case 8:
		var transposed block
		inverse8(&transposed, b)
		inverse8(b, &transposed)
	case 4:
		var transposed block
		inverse4(&transposed, b)
		inverse4(b, &transposed)
	case 2:
		left, right := b[0]+b[1], b[0]-b[1]
		leftSlope, rightSlope := b[8]+b[9], b[8]-b[9]
		b[0] = left + leftSlope
		b[1] = right + rightSlope
		b[8] = left - leftSlope
		b[9] = right - rightSlope
	}
}

func inverse4(out, in *block) {
	for i := range 4 {
		s := (*[4]float32)(in[8*i:])
		out[i], out[8+i], out[16+i], out[24+i] = fourPoints(s[0], s[1], s[2], s[3])
	}
}

// fourPoints returns the inverse DCT of four coefficients.
func fourPoints(s0, s1, s2, s3 float32) (_, _, _, _ float32) {
	even0, even1 := s0+s2, s0-s2
	odd0, odd1 := c2*s1+c6*s3, c6*s1-c2*s3
	return even0 + odd0, even1 + odd1, even1 - odd1, even0 - odd0
}

// inverse8 splits each row: the even frequencies are symmetric about the
// middle and form a transform of four points; the odd ones are antisymmetric.
func inverse8(out, in *block) {
	for i := range 8 {
		s := (*[8]float32)(in[8*i:])
		even0, even1, even2, even3 := fourPoints(s[0], s[2], s[4], s[6])
		odd0 := c1*s[1] + c3*s[3] + c5*s[5] + c7*s[7]
		odd1 := c3*s[1] - c7*s[3] - c1*s[5] - c5*s[7]
		odd2 := c5*s[1] - c1*s[3] + c7*s[5] + c3*s[7]
		odd3 := c7*s[1] - c5*s[3] + c3*s[5] - c1*s[7]
		out[i], out[56+i] = even0+odd0, even0-odd0
		out[8+i], out[48+i] = even1+odd1, even1-odd1
		out[16+i], out[40+i] = even2+odd2, even2-odd2
		out[24+i], out[32+i] = even3+odd3, even3-odd3
	}
}
