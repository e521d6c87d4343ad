package radiograph

import (
	"encoding/binary"
	"image"
	"math"

	"example.com/akin/internal/simd"
)

// PaperSide is the side of the square to which an image is reduced for the paper's features.
// The paper names no size.
const PaperSide = 128

// Classes is the number of relative-vector classes. Only 13 can occur, because the relation is transitive.
const Classes = 27

const (
	// classSide is the side of a ClassMap: the last row and column lack a neighbour.
	classSide = PaperSide - 1

	// The weights of equation 2.
	alpha  = 0.4
	lambda = 2
)

// occurring lists the classes that three grey values can produce.
var occurring = [...]uint8{0, 4, 8, 11, 12, 13, 14, 17, 19, 22, 24, 25, 26}

// A ClassMap holds the class of each pixel's relative vector (the paper's equation 1), by row.
type ClassMap [classSide][classSide]uint8

// Classify reduces an image to PaperSide pixels square and relates each pixel to its right and lower neighbours.
func Classify(img *image.Gray) *ClassMap {
	pix := simd.RowsOf(img).Resize(PaperSide, PaperSide).Pix
	var m ClassMap
	for y := range m {
		row, below := pix[y*PaperSide:][:PaperSide], pix[(y+1)*PaperSide:][:PaperSide]
		for x := 0; x < classSide; x += 8 {
			x := min(x, classSide-8) // the last eight overlap those before
			p, right, down := binary.LittleEndian.Uint64(row[x:]), binary.LittleEndian.Uint64(row[x+1:]), binary.LittleEndian.Uint64(below[x:])
			binary.LittleEndian.PutUint64(m[y][x:], 9*relations(p, right)+3*relations(p, down)+relations(right, down))
		}
	}
	return &m
}

// relations is the paper's definition 1 for each of eight bytes: 0 for a = b, 1 for a > b and 2 for a < b.
func relations(a, b uint64) uint64 { return less(b, a) | less(a, b)<<1 }

// less sets each byte to 1 where a's is less than b's. Where the top bits are the same, the
// borrow from the others decides, and the top bit keeps it from reaching the next byte.
func less(a, b uint64) uint64 {
	const top = 0x8080808080808080
	return (^a&b | ^(a^b)&^((a|top)-(b&^top))) & top >> 7
}

// Moments tell how one class is spread over one quarter of the image. Distances are in image sides.
type Moments struct {
	Frequency float32 // share of the quarter's pixels
	Mean      float32 // mean distance from the class's centroid, the paper's ud
	Deviation float32 // standard deviation of that distance, the paper's std
}

// A RelativeFeature holds the 324 values of the paper's section 2.1, by quarter (in reading order) and class.
type RelativeFeature [4][Classes]Moments

// quarters divides a ClassMap, in reading order.
var quarters = func() [4]image.Rectangle {
	const half, whole = classSide / 2, classSide
	return [...]image.Rectangle{image.Rect(0, 0, half, half), image.Rect(half, 0, whole, half), image.Rect(0, half, half, whole), image.Rect(half, half, whole, whole)}
}()

// RelativeFeature computes the feature of the paper's section 2.1.
func (m *ClassMap) RelativeFeature() *RelativeFeature {
	var f RelativeFeature
	for q, area := range quarters {
		f[q] = m.moments(area)
	}
	return &f
}

// frequencies is the Frequency of moments alone, at a fraction of the cost.
func (m *ClassMap) frequencies(area image.Rectangle) (out [Classes]float32) {
	var counts [256]int32
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, class := range m[y][area.Min.X:area.Max.X] {
			counts[class]++
		}
	}
	for class := range out {
		out[class] = float32(counts[class]) / float32(area.Dx()*area.Dy())
	}
	return out
}

func (m *ClassMap) moments(area image.Rectangle) (out [Classes]Moments) {
	var totals [Classes]struct{ n, x, y int }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			t := &totals[m[y][x]]
			t.n, t.x, t.y = t.n+1, t.x+x, t.y+y
		}
	}
	var spreads [Classes]struct{ x, y, sum, squares float64 }
	for c, t := range totals {
		n := float64(max(t.n, 1))
		spreads[c].x, spreads[c].y = float64(t.x)/n, float64(t.y)/n
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			s := &spreads[m[y][x]]
			dx, dy := float64(x)-s.x, float64(y)-s.y
			square := dx*dx + dy*dy
			s.sum += math.Sqrt(square)
			s.squares += square
		}
	}
	for c, s := range spreads {
		if n := float64(totals[c].n); n > 0 {
			mean := s.sum / n
			out[c] = Moments{
				Frequency: float32(n / float64(area.Dx()*area.Dy())),
				Mean:      float32(mean / PaperSide),
				Deviation: float32(math.Sqrt(max(0, s.squares/n-mean*mean)) / PaperSide),
			}
		}
	}
	return out
}

// Distance is the paper's equation 2.
func (f *RelativeFeature) Distance(g *RelativeFeature) float64 {
	var sum float32
	for q := range f {
		for _, c := range occurring {
			a, b := &f[q][c], &g[q][c]
			spread := simd.Abs(a.Mean-b.Mean) + lambda*simd.Abs(a.Deviation-b.Deviation)
			sum += simd.Abs(a.Frequency-b.Frequency) + alpha*(a.Frequency+b.Frequency)*spread
		}
	}
	return float64(sum)
}
