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
		row := pix[y*PaperSide:][:PaperSide]
		rowBelow := pix[(y+1)*PaperSide:][:PaperSide]
		// Eight pixels are classified at once, one in each byte of a word.
		for next := 0; next < classSide; next += 8 {
			// The last eight overlap those before.
			x := min(next, classSide-8)
			own := binary.LittleEndian.Uint64(row[x:])
			right := binary.LittleEndian.Uint64(row[x+1:])
			below := binary.LittleEndian.Uint64(rowBelow[x:])
			// A class is the three relations, read as a number in base 3.
			classes := 9*relations(own, right) + 3*relations(own, below) + relations(right, below)
			binary.LittleEndian.PutUint64(m[y][x:], classes)
		}
	}
	return &m
}

// relations is the paper's definition 1 for each of eight bytes: 0 for a = b, 1 for a > b and 2 for a < b.
func relations(a, b uint64) uint64 { return less(b, a) | less(a, b)<<1 }

// less compares eight pairs of bytes at once. Each byte of the result is 1 where a's is less than b's, and else 0.
func less(a, b uint64) uint64 {
	const topBits = 0x8080808080808080
	// Each byte's top bit stays set here unless a's low seven bits are less than b's. Setting it first keeps a borrow
	// from reaching the next byte.
	lowNotLess := (a | topBits) - (b &^ topBits)
	// A byte is less if its top bit is, or if the top bits are equal and its low bits are less.
	return (^a&b | ^(a^b)&^lowNotLess) & topBits >> 7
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
	return [...]image.Rectangle{
		image.Rect(0, 0, half, half),
		image.Rect(half, 0, whole, half),
		image.Rect(0, half, half, whole),
		image.Rect(half, half, whole, whole),
	}
}()

// RelativeFeature computes the feature of the paper's section 2.1.
func (m *ClassMap) RelativeFeature() *RelativeFeature {
	var f RelativeFeature
	for q, area := range quarters {
		f[q] = m.moments(area)
	}
	return &f
}

// frequencies returns only the Frequency of what moments does, at a fraction of the cost.
func (m *ClassMap) frequencies(area image.Rectangle) (out [Classes]float32) {
	// A counter for every value of a byte saves a bounds check.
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

// moments measures how each class is spread over one area.
func (m *ClassMap) moments(area image.Rectangle) (out [Classes]Moments) {
	// The first pass finds the centroid of each class.
	var totals [Classes]struct{ count, x, y int }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			t := &totals[m[y][x]]
			t.count++
			t.x += x
			t.y += y
		}
	}
	var spreads [Classes]struct{ centreX, centreY, distances, squares float64 }
	for class, t := range totals {
		n := float64(max(t.count, 1))
		spreads[class].centreX = float64(t.x) / n
		spreads[class].centreY = float64(t.y) / n
	}

	// The second sums the distances from that centroid, and their squares.
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			s := &spreads[m[y][x]]
			dx, dy := float64(x)-s.centreX, float64(y)-s.centreY
			square := dx*dx + dy*dy
			s.distances += math.Sqrt(square)
			s.squares += square
		}
	}
	for class, s := range spreads {
		n := float64(totals[class].count)
		if n == 0 {
			continue
		}
		mean := s.distances / n
		variance := max(0, s.squares/n-mean*mean)
		out[class] = Moments{
			Frequency: float32(n / float64(area.Dx()*area.Dy())),
			Mean:      float32(mean / PaperSide),
			Deviation: float32(math.Sqrt(variance) / PaperSide),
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
