package radiograph

import (
	"math"

	"example.com/akin/internal/simd"
)

// A plane is a grey image from 0 to 1.
type plane = simd.Matrix

// sizeForArea returns the width and height of a grid of about side×side cells with the given width over height.
// An extreme shape is made less so, which keeps the grid from vanishing.
func sizeForArea(aspect float64, side int) (w, h int) {
	stretch := math.Sqrt(min(max(aspect, 1.0/maxAspect), maxAspect))
	return int(math.Round(float64(side) * stretch)), int(math.Round(float64(side) / stretch))
}

const maxAspect = 4

// blurWeights returns the matrix that reduces `from` values to `to` with a Gaussian window, whose
// deviation is given in steps of the result.
func blurWeights(to, from int, deviation float64) simd.Matrix {
	weights := simd.NewMatrix(to, from)
	step := float64(from) / float64(to)
	deviation *= max(step, 1)
	for i := range to {
		row, centre := weights.Row(i), (float64(i)+0.5)*step-0.5
		first, last := max(0, int(math.Ceil(centre-3*deviation))), min(from-1, int(centre+3*deviation))
		var sum float32
		for j := first; j <= last; j++ {
			d := (float64(j) - centre) / deviation
			row[j] = float32(-d * d / 2)
		}
		window := row[first : last+1]
		simd.Exp(window, window)
		for _, w := range window {
			sum += w
		}
		for j := range window {
			window[j] /= sum
		}
	}
	return weights
}

// reduce blurs and samples a stack of planes to w×h. Each row of the stack holds that row of all
// its layers, one after the other, and so does each row of the result.
func reduce(stack simd.Matrix, layers, w, h int, deviation float64) simd.Matrix {
	var packed simd.Packed
	packed.SetTransposed(stack)
	flat := simd.NewMatrix(h, stack.Cols)
	simd.Mul(flat, blurWeights(h, stack.Rows, deviation), &packed, nil)

	width := stack.Cols / layers
	packed.Set(blurWeights(w, width, deviation))
	out := simd.NewMatrix(h*layers, w)
	simd.Mul(out, simd.MatrixOf(h*layers, width, flat.Data), &packed, nil)
	return simd.MatrixOf(h, layers*w, out.Data)
}

// rotate turns p about its centre within the same frame. Edge pixels fill the corners.
func rotate(p plane, degrees float64) plane {
	out := simd.NewMatrix(p.Rows, p.Cols)
	sin64, cos64 := math.Sincos(degrees * math.Pi / 180)
	sin, cos := float32(sin64), float32(cos64)
	cx, cy := float32(p.Cols-1)/2, float32(p.Rows-1)/2
	right, bottom := 2*cx-0.001, 2*cy-0.001
	for y := range p.Rows {
		row, dy := out.Row(y), float32(y)-cy
		for x := range row {
			dx := float32(x) - cx
			sx, sy := clamp(cx+cos*dx-sin*dy, 0, right), clamp(cy+sin*dx+cos*dy, 0, bottom)
			ix, iy := int(sx), int(sy)
			fx, fy := sx-float32(ix), sy-float32(iy)
			at := p.Data[iy*p.Stride+ix:]
			above := at[0] + fx*(at[1]-at[0])
			below := at[p.Stride] + fx*(at[p.Stride+1]-at[p.Stride])
			row[x] = above + fy*(below-above)
		}
	}
	return out
}

// clamp is several times faster than min and max, which must mind NaNs and the sign of zero.
func clamp(v, low, high float32) float32 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
