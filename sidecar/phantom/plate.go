package phantom

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A point of the body is x + yi: the origin in the middle, y down, and half the plate's long side 1.
// As complex numbers, points turn and scale by multiplication.
type point = complex128

// heading returns a step of the given length, turned clockwise from straight up by an angle in radians.
func heading(length, angle float64) point { return cmplx.Rect(length, angle-math.Pi/2) }

// plate sums the attenuation of the solids that are put in front of it.
type plate struct {
	width, height int
	attenuation   []float32
	random        *rand.Rand

	build  float64 // Widens or narrows the body.
	turn   point   // Rotation and scale, from the body to pixels.
	centre point
}

func newPlate(width, height int, random *rand.Rand) *plate {
	p := &plate{width: width, height: height, attenuation: make([]float32, width*height), random: random}
	half := float64(max(width, height)) / 2
	p.build = p.about(1, 0.09)
	p.turn = cmplx.Rect(half*p.about(1, 0.1), p.about(0, 0.1))
	p.centre = complex(p.about(float64(width)/2, 0.07*half), p.about(float64(height)/2, 0.07*half))
	return p
}

// about returns a random value within spread of mean.
func (p *plate) about(mean, spread float64) float64 { return mean + spread*(2*p.random.Float64()-1) }

func (p *plate) pixel(at point) point { return complex(real(at)*p.build, imag(at))*p.turn + p.centre }

// area returns the pixels within reach of the box that two pixels span.
func (p *plate) area(a, b point, reach float64) image.Rectangle {
	box := image.Rect(int(real(a)), int(imag(a)), int(real(b)), int(imag(b)))
	return box.Inset(-int(reach) - 2).Intersect(image.Rect(0, 0, p.width, p.height))
}

// blob adds an ellipsoid with the half-axes of radii, tilted clockwise. A negative density hollows out.
func (p *plate) blob(at, radii point, tilt, density float64) {
	centre, scale := p.pixel(at), cmplx.Abs(p.turn)
	rx, ry := real(radii)*p.build*scale, imag(radii)*scale
	upright := cmplx.Rect(1, -tilt-cmplx.Phase(p.turn))
	perX, perY := 1/rx, 1/ry
	area := p.area(centre, centre, max(rx, ry))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.attenuation[y*p.width:]
		for x := area.Min.X; x < area.Max.X; x++ {
			d := (complex(float64(x), float64(y)) - centre) * upright
			u, v := real(d)*perX, imag(d)*perY
			if inside := 1 - u*u - v*v; inside > 0 {
				row[x] += float32(density * math.Sqrt(inside))
			}
		}
	}
}

// rod adds a cylinder with round ends whose radius goes from ra to rb.
func (p *plate) rod(from, to point, ra, rb, density float64) {
	a, b, scale := p.pixel(from), p.pixel(to), cmplx.Abs(p.turn)*p.build
	ra, rb = ra*scale, rb*scale
	along := 1 / (b - a)
	area := p.area(a, b, max(ra, rb))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.attenuation[y*p.width:]
		for x := area.Min.X; x < area.Max.X; x++ {
			d := complex(float64(x), float64(y)) - a
			t := real(d * along)
			if t < 0 {
				t = 0
			} else if t > 1 {
				t = 1
			}
			d -= complex(t*real(b-a), t*imag(b-a))
			r := ra + t*(rb-ra)
			if inside := r*r - real(d)*real(d) - imag(d)*imag(d); inside > 0 {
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
		p.blob(end, complex(1.45*radius, 1.1*radius), cmplx.Phase(inward)+math.Pi/2, 0.45*density)
	}
}

// arc adds a bent rod along an ellipse, between two angles clockwise from straight up.
func (p *plate) arc(centre, radii point, from, to, radius, density float64) {
	// Balls half a radius apart merge into an even rod.
	steps := int(math.Abs(to-from)*max(math.Abs(real(radii)), imag(radii))/(radius/2)) + 1
	for i := range steps + 1 {
		d := heading(1, from+(to-from)*float64(i)/float64(steps))
		p.blob(centre+complex(real(d)*real(radii), imag(d)*imag(radii)), complex(radius, radius), 0, density/3)
	}
}

// develop turns attenuation into grey values, with a random exposure and grain.
func (p *plate) develop() *image.Gray {
	const stepsPerUnit = 256
	gain, fog, grain := p.about(1.15, 0.3), p.about(14, 10), int(p.about(9, 5))
	var tone [4 * stepsPerUnit]int
	for i := range tone {
		tone[i] = int(fog + (255-fog)*math.Tanh(gain*float64(i)/stepsPerUnit))
	}
	img := image.NewGray(image.Rect(0, 0, p.width, p.height))
	var bits uint64
	for i, a := range p.attenuation {
		if i%4 == 0 {
			bits = p.random.Uint64()
		}
		noise := (int(uint8(bits)) - int(uint8(bits>>8))) * grain / 256
		bits >>= 16
		img.Pix[i] = uint8(min(max(tone[min(max(int(a*stepsPerUnit), 0), len(tone)-1)]+noise, 0), 255))
	}
	return img
}
