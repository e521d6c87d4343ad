package phantom

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// point is a place in the body, written x + yi. The origin is in the middle, y runs downwards, and half the plate's
// long side is 1. Points are complex numbers so that a multiplication rotates and scales them.
type point = complex128

// step returns an offset of the given length, turned clockwise from straight up by an angle in radians.
func step(length, angle float64) point { return cmplx.Rect(length, angle-math.Pi/2) }

// plate sums the attenuation of the solids that are put in front of it.
type plate struct {
	width, height int
	attenuation   []float32
	random        *rand.Rand

	// These three map the body to pixels.
	bodyWidth float64 // a factor that widens or narrows the body
	transform point   // rotation and scale
	centre    point   // the pixel at the body's origin
}

func newPlate(width, height int, random *rand.Rand) *plate {
	p := &plate{width: width, height: height, attenuation: make([]float32, width*height), random: random}
	half := float64(max(width, height)) / 2
	p.bodyWidth = p.randomNear(1, 0.09)
	p.transform = cmplx.Rect(half*p.randomNear(1, 0.1), p.randomNear(0, 0.1))
	centreX := p.randomNear(float64(width)/2, 0.07*half)
	centreY := p.randomNear(float64(height)/2, 0.07*half)
	p.centre = complex(centreX, centreY)
	return p
}

// randomNear returns a random value within spread of mean.
func (p *plate) randomNear(mean, spread float64) float64 {
	return mean + spread*(2*p.random.Float64()-1)
}

// pixel returns where a point of the body falls on the plate.
func (p *plate) pixel(at point) point {
	widened := complex(real(at)*p.bodyWidth, imag(at))
	return widened*p.transform + p.centre
}

// area returns the part of the plate that is within reach of the box between two pixels.
func (p *plate) area(a, b point, reach float64) image.Rectangle {
	box := image.Rect(int(real(a)), int(imag(a)), int(real(b)), int(imag(b)))
	return box.Inset(-int(reach) - 2).Intersect(image.Rect(0, 0, p.width, p.height))
}

// ellipsoid adds an ellipsoid with the half-axes of radii, tilted clockwise. A negative density makes a hollow.
func (p *plate) ellipsoid(at, radii point, tilt, density float64) {
	centre := p.pixel(at)
	scale := cmplx.Abs(p.transform)
	rx := real(radii) * p.bodyWidth * scale
	ry := imag(radii) * scale
	// Multiplying an offset by this undoes the rotation of the ellipsoid.
	upright := cmplx.Rect(1, -tilt-cmplx.Phase(p.transform))
	perX, perY := 1/rx, 1/ry
	area := p.area(centre, centre, max(rx, ry))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.attenuation[y*p.width:]
		for x := area.Min.X; x < area.Max.X; x++ {
			d := (complex(float64(x), float64(y)) - centre) * upright
			u, v := real(d)*perX, imag(d)*perY
			// The ray's path through the ellipsoid is in proportion to the root of this.
			inside := 1 - u*u - v*v
			if inside > 0 {
				row[x] += float32(density * math.Sqrt(inside))
			}
		}
	}
}

// rod adds a cylinder with round ends whose radius goes from ra to rb.
func (p *plate) rod(from, to point, ra, rb, density float64) {
	a, b := p.pixel(from), p.pixel(to)
	scale := cmplx.Abs(p.transform) * p.bodyWidth
	ra, rb = ra*scale, rb*scale
	along := 1 / (b - a)
	area := p.area(a, b, max(ra, rb))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.attenuation[y*p.width:]
		for x := area.Min.X; x < area.Max.X; x++ {
			d := complex(float64(x), float64(y)) - a
			// The nearest point of the rod's axis is at t, which is 0 at a and 1 at b.
			t := real(d * along)
			if t < 0 {
				t = 0
			} else if t > 1 {
				t = 1
			}
			d -= complex(t*real(b-a), t*imag(b-a))
			r := ra + t*(rb-ra)
			inside := r*r - real(d)*real(d) - imag(d)*imag(d)
			if inside > 0 {
				row[x] += float32(density * math.Sqrt(inside) / r)
			}
		}
	}
}

// bone adds a long bone: a hollow shaft with a knob at each end.
func (p *plate) bone(from, to point, radius, density float64) {
	inward := (to - from) * complex(radius/cmplx.Abs(to-from), 0)
	from, to = from+inward, to-inward
	p.rod(from, to, radius, radius, density)
	p.rod(from, to, 0.6*radius, 0.6*radius, -0.45*density)
	for _, end := range []point{from, to} {
		p.ellipsoid(end, complex(1.45*radius, 1.1*radius), cmplx.Phase(inward)+math.Pi/2, 0.45*density)
	}
}

// arc adds a bent rod along an ellipse, between two angles clockwise from straight up.
func (p *plate) arc(centre, radii point, from, to, radius, density float64) {
	// Balls half a radius apart merge into an even rod.
	length := math.Abs(to-from) * max(math.Abs(real(radii)), imag(radii))
	steps := int(length/(radius/2)) + 1
	for i := range steps + 1 {
		direction := step(1, from+(to-from)*float64(i)/float64(steps))
		offset := complex(real(direction)*real(radii), imag(direction)*imag(radii))
		p.ellipsoid(centre+offset, complex(radius, radius), 0, density/3)
	}
}

// develop turns attenuation into grey values, with a random exposure and grain.
func (p *plate) develop() *image.Gray {
	const stepsPerUnit = 256
	gain := p.randomNear(1.15, 0.3)
	fog := p.randomNear(14, 10)
	grain := int(p.randomNear(9, 5))
	// This table maps an attenuation from 0 to 4 to a grey value.
	var tone [4 * stepsPerUnit]int
	for i := range tone {
		tone[i] = int(fog + (255-fog)*math.Tanh(gain*float64(i)/stepsPerUnit))
	}
	img := image.NewGray(image.Rect(0, 0, p.width, p.height))
	var bits uint64
	for i, a := range p.attenuation {
		// One random number serves four pixels. The noise of each is the difference of two of its bytes.
		if i%4 == 0 {
			bits = p.random.Uint64()
		}
		noise := (int(uint8(bits)) - int(uint8(bits>>8))) * grain / 256
		bits >>= 16
		level := min(max(int(a*stepsPerUnit), 0), len(tone)-1)
		img.Pix[i] = uint8(min(max(tone[level]+noise, 0), 255))
	}
	return img
}
