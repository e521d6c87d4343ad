package phantom

import "math"

// bothSides are the signs of x for the patient's right and left.
var bothSides = []float64{-1, 1}

// column adds a row of vertebrae from one point to another, bowed sideways, and returns their centres.
func (p *plate) column(from, to point, count int, halfWidth, bow, density float64) []point {
	centres := make([]point, count)
	halfHeight := 0.42 * imag(to-from) / float64(count-1)
	for i := range centres {
		t := float64(i) / float64(count-1)
		c := from + (to-from)*complex(t, 0) + complex(bow*math.Sin(math.Pi*t), 0)
		reach := complex(halfWidth-0.7*halfHeight, 0)
		p.rod(c-reach, c+reach, halfHeight, halfHeight, density)
		centres[i] = c
	}
	return centres
}

// bowelGas scatters dark pockets about a point.
func (p *plate) bowelGas(at, spread point, count int) {
	for range count {
		c := at + complex(p.about(0, real(spread)), p.about(0, imag(spread)))
		p.blob(c, complex(p.about(0.1, 0.04), p.about(0.06, 0.02)), p.about(0, 1.5), -0.1)
	}
}

func chestFrontal(p *plate) {
	p.rod(-0.1i, 1.2i, 0.86, 0.8, 0.68)
	p.rod(-1.2i, -0.85i, 0.2, 0.22, 0.3)
	breath := p.about(0.62, 0.06)
	for _, s := range bothSides {
		p.rod(complex(0.72*s, -0.62), complex(1.15*s, -0.3), 0.2, 0.18, 0.3)
		p.blob(complex(0.37*s, -0.08), complex(0.31, breath+0.08), -0.14*s, -0.53)
		p.blob(complex(0.38*s, breath+0.04*s), 0.4+0.24i, 0.15*s, 0.3)
		p.rod(complex(0.08*s, -0.58), complex(0.68*s, p.about(-0.7, 0.03)), 0.03, 0.025, 0.14)
		for rib := range 9 {
			width := 0.2 + 0.17*math.Sqrt(float64(rib)/8)
			p.arc(complex(s*width, -0.55+0.14*float64(rib)), complex(s*width, 0.17), -0.8, 1.9, 0.025, 0.09)
		}
		for range 9 {
			hilum := complex(0.17*s, -0.08)
			p.rod(hilum, hilum+heading(p.about(0.28, 0.1), s*p.about(1.8, 1.2)), 0.014, 0.005, 0.04)
		}
	}
	p.blob(0.12+0.26i, complex(p.about(0.32, 0.05), 0.24), 0.5, 0.33)
	p.blob(0.08-0.3i, 0.09+0.1i, 0, 0.2)
	p.rod(-1i, -0.35i, 0.04, 0.035, -0.18)
	p.column(-1i, 1i, 18, 0.085, p.about(0, 0.03), 0.13)
}

func chestLateral(p *plate) {
	p.rod(-0.4i, 1.1i, 0.62, 0.66, 0.68)
	p.blob(-0.02, complex(0.5, p.about(0.68, 0.05)), 0, -0.52)
	p.rod(0.05-0.7i, complex(p.about(-0.5, 0.15), -1.2), 0.24, 0.18, 0.2)
	p.blob(-0.2+0.26i, complex(p.about(0.29, 0.04), 0.25), -0.5, 0.33)
	p.blob(-0.05+0.74i, 0.58+0.28i, 0.25, 0.3)
	p.arc(0.02-0.1i, 0.2+0.25i, -1.6, 1.8, 0.06, 0.08)
	p.rod(-0.45-0.5i, -0.57+0.2i, 0.03, 0.025, 0.2)
	for _, vertebra := range p.column(0.2-0.85i, 0.28+0.95i, 14, 0.085, p.about(0.14, 0.05), 0.17)[1:11] {
		p.arc(vertebra-0.35, 0.5+0.3i, 1.4, 3.4, 0.024, 0.055)
	}
}

// hand is a left hand, palm down: the thumb is on the right of the image.
func hand(p *plate) {
	const wrist = 0.55i
	p.rod(wrist+0.1i, 1.4i, 0.22, 0.26, 0.2)
	p.blob(0.02+0.22i, 0.36+0.42i, 0, 0.2)
	p.bone(0.08+0.66i, 0.1+1.5i, 0.075, 0.42)
	p.bone(-0.12+0.69i, -0.12+1.5i, 0.048, 0.42)
	for i := range 8 {
		carpal := complex(-0.135+0.09*float64(i%4), 0.49+0.1*float64(i/4))
		p.blob(carpal, complex(p.about(0.05, 0.008), p.about(0.052, 0.008)), p.about(0, 1), 0.3)
	}
	spread := p.about(1, 0.35)
	for _, digit := range []struct {
		base    point
		angle   float64
		lengths []float64
	}{
		{-0.14 + 0.43i, -0.33, []float64{0.38, 0.24, 0.14, 0.11}},
		{-0.06 + 0.42i, -0.15, []float64{0.42, 0.3, 0.19, 0.12}},
		{0.02 + 0.42i, 0, []float64{0.47, 0.32, 0.2, 0.13}},
		{0.11 + 0.42i, 0.15, []float64{0.48, 0.29, 0.17, 0.12}},
		{0.18 + 0.48i, 0.68, []float64{0.32, 0.22, 0.16}},
	} {
		joint, angle, radius := digit.base, digit.angle*spread, 0.034
		var knuckle point
		for i, length := range digit.lengths {
			next := joint + heading(length, angle)
			p.bone(joint, next, radius, 0.42)
			joint, angle, radius = next+heading(0.012, angle), angle+p.about(0, 0.05), 0.86*radius
			if i == 0 {
				knuckle = joint
			}
		}
		p.rod(knuckle, joint-heading(0.02, angle), 0.075, 0.052, 0.16)
	}
}

// skull is seen from the side, with the face on the right of the image.
func skull(p *plate) {
	const middle = -0.04 - 0.2i
	vault := complex(p.about(0.72, 0.04), p.about(0.56, 0.03))
	p.blob(middle, vault+0.04+0.04i, 0, 0.15)
	p.blob(middle, vault, 0, 1.2)
	p.blob(middle, vault-0.04-0.04i, 0, -0.85)
	p.rod(-0.15+0.45i, -0.25+1.2i, 0.3, 0.3, 0.25)
	p.blob(0.42+0.33i, 0.3+0.42i, 0, 0.25)
	p.blob(-0.08+0.17i, 0.15+0.09i, 0.4, 0.45)
	p.rod(0.1+0.08i, 0.6-0.04i, 0.02, 0.015, 0.25)
	p.blob(0.52+0.08i, 0.1+0.11i, 0, -0.2)
	p.blob(0.46+0.28i, 0.13+0.09i, 0, -0.14)
	chin := complex(0.6, p.about(0.72, 0.04))
	p.rod(0.1+0.24i, 0.17+0.56i, 0.04, 0.07, 0.25)
	p.rod(0.24+0.6i, chin, 0.06, 0.065, 0.3)
	for i := range 12 {
		tooth := complex(0.34+0.06*float64(i%6), 0.43+0.1*float64(i/6)+0.012*float64(i%6))
		p.blob(tooth, 0.027+0.05i, 0, p.about(0.35, 0.15))
	}
	p.column(-0.1+0.42i, -0.18+1i, 5, 0.085, 0.02, 0.28)
}

func pelvis(p *plate) {
	p.blob(-0.1i, 1+1.3i, 0, 0.42)
	inlet := complex(p.about(0.32, 0.04), p.about(0.27, 0.03))
	for _, s := range bothSides {
		p.blob(complex(0.46*s, -0.36), 0.26+0.35i, 0.55*s, 0.3)
		p.blob(complex(0.47*s, -0.38), 0.17+0.24i, 0.55*s, -0.14)
		p.arc(-0.02i, complex(s*real(inlet), imag(inlet)), 0.8, 2.95, 0.045, 0.24)
		p.arc(complex(0.22*s, 0.37), complex(0.15*s, 0.12), 0.6, 5, 0.04, 0.22)
		hip, trochanter := complex(0.49*s, 0.15), complex(0.68*s, 0.33)
		p.arc(hip, complex(0.14*s, 0.14), -2.2, 0.8, 0.025, 0.2)
		p.blob(hip, 0.11+0.11i, 0, 0.3)
		p.rod(hip, trochanter, 0.06, 0.08, 0.18)
		p.bone(trochanter-0.08i, complex(p.about(0.6, 0.06)*s, 1.3), 0.08, 0.42)
	}
	p.blob(-0.24i, 0.2+0.24i, 0, 0.28)
	p.column(-0.95i, -0.53i, 4, 0.12, 0, 0.28)
	p.bowelGas(-0.35i, 0.45+0.3i, 5)
}

// knee is a left knee from the front: the fibula is on the right of the image.
func knee(p *plate) {
	gap, lean := p.about(0.02, 0.012), p.about(0, 0.09)
	thigh, shin := complex(lean, -1.4), complex(lean, 1.4)
	p.rod(thigh, shin, p.about(0.5, 0.05), 0.33, 0.26)
	for _, shaft := range [][2]point{{thigh, -0.27i}, {shin, 0.24i}} {
		p.rod(shaft[0], shaft[1], 0.11, 0.145, 0.5)
		p.rod(shaft[0], shaft[1], 0.065, 0.125, -0.25)
	}
	p.blob(-0.25i, 0.25+0.22i, 0, 0.16)
	p.blob(0.2i, 0.23+0.17i, 0, 0.16)
	for _, s := range bothSides {
		p.blob(complex(0.145*s, -0.15-gap), 0.14+0.16i, 0, 0.27)
		p.blob(complex(0.13*s, 0.09+gap), 0.17+0.08i, 0, 0.27)
	}
	p.blob(complex(p.about(0.02, 0.03), p.about(-0.33, 0.05)), 0.15+0.16i, 0, 0.18)
	p.bone(0.25+0.22i, shin+0.21, 0.045, 0.32)
}

func lumbarSpine(p *plate) {
	p.rod(-1.2i, 1.2i, 0.85, 0.9, 0.38)
	vertebrae := p.column(-0.95i, 0.5i, 7, 0.17, p.about(0, 0.07), 0.3)
	for i, v := range vertebrae {
		p.blob(v+0.06i, 0.025+0.07i, 0, 0.2)
		for _, s := range bothSides {
			p.blob(v+complex(0.1*s, -0.03), 0.03+0.04i, 0, 0.18)
			if i < 2 {
				p.rod(v+complex(0.18*s, 0), v+complex(0.7*s, 0.35), 0.028, 0.022, 0.12)
			} else {
				p.rod(v+complex(0.18*s, -0.02), v+complex(0.3*s, -0.03), 0.03, 0.022, 0.11)
			}
		}
	}
	p.blob(0.86i, 0.28+0.26i, 0, 0.3)
	for _, s := range bothSides {
		p.blob(complex(0.52*s, 0.8), 0.27+0.36i, 0.5*s, 0.25)
	}
	p.bowelGas(0, 0.45+0.6i, 7)
}
