package encoder

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestFoldingAndRoundingDoNotChangeTheNetwork(t *testing.T) {
	ts := randomTensors()
	e := ts.encoder(t)
	for _, img := range []*image.Gray{
		rings(12, 12), rings(61, 47), rings(5, 200), rings(1, 1),
		rings(90, 90).SubImage(image.Rect(20, 31, 70, 60)).(*image.Gray),
	} {
		d := floats.Distance(widen(e.Embed(img)), ts.embedLiterally(img), 2)
		if !(d < 5e-4) {
			t.Errorf("%v: the embeddings are %v apart", img.Rect, d)
		}
	}
}

func TestImageWithoutPixelsCountsAsBlack(t *testing.T) {
	e := randomTensors().encoder(t)
	black := e.Embed(image.NewGray(image.Rect(0, 0, 9, 9)))
	for _, r := range []image.Rectangle{{}, image.Rect(0, 0, 0, 5), image.Rect(0, 0, 5, 0)} {
		if !slices.Equal(e.Embed(image.NewGray(r)), black) {
			t.Errorf("%v differs from black", r)
		}
	}
}

// tokenizeLiterally returns the first block's input for an image's red, green and blue.
func (ts tensors) tokenizeLiterally(channels [3]*image.Gray) [][]float64 {
	a := tiny
	tokens := [][]float64{ts.get("embeddings.cls_token")}
	floats.Add(tokens[0], ts.get("embeddings.position_embeddings")[:a.width])
	for p := range a.patches() {
		var patch []float64
		for c := range 3 {
			for k := range a.patch * a.patch {
				x := p%a.grid*a.patch + k%a.patch
				y := p/a.grid*a.patch + k/a.patch
				level := stretchedPixel(channels[c], x, y)
				patch = append(patch, (level/255-float64(channelMean[c]))/float64(channelDeviation[c]))
			}
		}
		token := ts.linear("embeddings.patch_embeddings.projection", patch)
		floats.Add(token, ts.position(p%a.grid, p/a.grid))
		tokens = append(tokens, token)
	}
	return tokens
}

// embedLiterally states the network in float64, a token at a time, with nothing folded.
func (ts tensors) embedLiterally(img *image.Gray) []float64 {
	a := tiny
	tokens := ts.tokenizeLiterally([3]*image.Gray{img, img, img})
	var layout []float64
	for i := range a.blocks {
		ts.block(fmt.Sprintf("encoder.layer.%d.", i), tokens)
		if i+1 == a.layoutBlock {
			for _, quadrant := range [][]int{{1, 2, 5, 6}, {3, 4, 7, 8}, {9, 10, 13, 14}, {11, 12, 15, 16}} {
				sum := make([]float64, a.width)
				for _, n := range quadrant {
					floats.Add(sum, ts.norm("layernorm", tokens[n]))
				}
				layout = append(layout, sum...)
			}
		}
	}
	summary := ts.norm("layernorm", tokens[0])
	for _, token := range tokens[1:] {
		floats.AddScaled(summary, 1/float64(a.patches()), ts.norm("layernorm", token))
	}
	floats.Scale(1/floats.Norm(summary, 2), summary)
	floats.Scale(1/floats.Norm(layout, 2), layout)
	return append(summary, layout...)
}

func (ts tensors) block(prefix string, tokens [][]float64) {
	project := func(name string) (out [][]float64) {
		for _, token := range tokens {
			out = append(out, ts.linear(prefix+"attention.attention."+name, ts.norm(prefix+"norm1", token)))
		}
		return out
	}
	q, k, v := project("query"), project("key"), project("value")
	size := tiny.headWidth()
	for i, token := range tokens {
		attended := make([]float64, tiny.width)
		for h := 0; h < tiny.width; h += size {
			var scores []float64
			for j := range tokens {
				scores = append(scores, math.Exp(floats.Dot(q[i][h:h+size], k[j][h:h+size])/math.Sqrt(float64(size))))
			}
			for j, score := range scores {
				floats.AddScaled(attended[h:h+size], score/floats.Sum(scores), v[j][h:h+size])
			}
		}
		update := ts.linear(prefix+"attention.output.dense", attended)
		floats.Mul(update, ts.get(prefix+"layer_scale1.lambda1"))
		floats.Add(token, update)

		hidden := ts.linear(prefix+"mlp.fc1", ts.norm(prefix+"norm2", token))
		for j, x := range hidden {
			hidden[j] = x * math.Erfc(-x/math.Sqrt2) / 2
		}
		update = ts.linear(prefix+"mlp.fc2", hidden)
		floats.Mul(update, ts.get(prefix+"layer_scale2.lambda1"))
		floats.Add(token, update)
	}
}

func (ts tensors) linear(name string, x []float64) []float64 {
	w := ts.get(name + ".weight")
	y := ts.get(name + ".bias")
	for i := range y {
		y[i] += floats.Dot(w[i*len(x):][:len(x)], x)
	}
	return y
}

func (ts tensors) norm(name string, x []float64) []float64 {
	gain := ts.get(name + ".weight")
	y := ts.get(name + ".bias")
	mean, variance := stat.PopMeanVariance(x, nil)
	for i := range y {
		y[i] += gain[i] * (x[i] - mean) / math.Sqrt(variance+1e-6)
	}
	return y
}

// position interpolates the trained grid, with its edges repeated, at the centre of a patch.
func (ts tensors) position(x, y int) []float64 {
	n := tiny.trainedGrid
	trained := ts.get("embeddings.position_embeddings")
	sum := make([]float64, tiny.width)
	// cubic is the weight of a sample of the trained grid, by Keys's kernel.
	cubic := func(patch, sample int) float64 {
		d := math.Abs((float64(patch)+0.5)*float64(n)/float64(tiny.grid) - (float64(sample) + 0.5))
		if d <= 1 {
			return 1.25*d*d*d - 2.25*d*d + 1
		}
		return -0.75 * (d - 1) * math.Pow(max(0, 2-d), 2)
	}
	for v := -2; v < n+2; v++ {
		for u := -2; u < n+2; u++ {
			row := 1 + min(max(v, 0), n-1)*n + min(max(u, 0), n-1)
			floats.AddScaled(sum, cubic(x, u)*cubic(y, v), trained[row*tiny.width:][:tiny.width])
		}
	}
	return sum
}

// stretchedPixel returns one pixel of the resized image: the mean of img, weighted by a triangle in each direction.
func stretchedPixel(img *image.Gray, x, y int) float64 {
	triangle := func(out, in, size int) float64 {
		step := float64(size) / float64(tiny.grid*tiny.patch)
		return max(0, 1-math.Abs((float64(out)+0.5)*step-(float64(in)+0.5))/max(step, 1))
	}
	var sum, total float64
	for v := range img.Rect.Dy() {
		for u := range img.Rect.Dx() {
			w := triangle(x, u, img.Rect.Dx()) * triangle(y, v, img.Rect.Dy())
			sum += w * float64(img.GrayAt(img.Rect.Min.X+u, img.Rect.Min.Y+v).Y)
			total += w
		}
	}
	return sum / total
}

func (ts tensors) get(name string) []float64 { return widen(ts[name].values) }

func widen(v []float32) []float64 {
	wide := make([]float64, len(v))
	for i, x := range v {
		wide[i] = float64(x)
	}
	return wide
}
