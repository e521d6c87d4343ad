package phantom

import "math"

// bothSides are the signs of x for the patient's right and left.
var bothSides = []float64{-1, 1}

// spine adds a row of vertebrae from one point to another, bowed sideways, and returns their centres.
func (p *plate) spine(from, to point, count int, halfWidth, bow, density float64) []point {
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

// bowelGas scatters dark pockets of gas around a point.
func (p *plate) bowelGas(at, spread point, count int) {
	for range count {
		offset := complex(p.randomNear(0, real(spread)), p.randomNear(0, imag(spread)))
		radii := complex(p.randomNear(0.1, 0.04), p.randomNear(0.06, 0.02))
		tilt := p.randomNear(0, 1.5)
		p.ellipsoid(at+offset, radii, tilt, -0.1)
	}
}

// chestFrontal draws a chest from the front, with the heart on the right of the image.
func chestFrontal(p *plate) {
	p.rod(-0.1i, 1.2i, 0.86, 0.8, 0.68)  // trunk
	p.rod(-1.2i, -0.85i, 0.2, 0.22, 0.3) // neck
	breath := p.randomNear(0.62, 0.06)
	for _, side := range bothSides {
		p.rod(complex(0.72*side, -0.62), complex(1.15*side, -0.3), 0.2, 0.18, 0.3)            // shoulder
		p.ellipsoid(complex(0.37*side, -0.08), complex(0.31, breath+0.08), -0.14*side, -0.53) // lung
		p.ellipsoid(complex(0.38*side, breath+0.04*side), 0.4+0.24i, 0.15*side, 0.3)          // diaphragm
		clavicleEnd := complex(0.68*side, p.randomNear(-0.7, 0.03))
		p.rod(complex(0.08*side, -0.58), clavicleEnd, 0.03, 0.025, 0.14)
		for rib := range 9 {
			width := 0.2 + 0.17*math.Sqrt(float64(rib)/8)
			p.arc(complex(side*width, -0.55+0.14*float64(rib)), complex(side*width, 0.17), -0.8, 1.9, 0.025, 0.09)
		}
		hilum := complex(0.17*side, -0.08)
		for range 9 {
			vessel := step(p.randomNear(0.28, 0.1), side*p.randomNear(1.8, 1.2))
			p.rod(hilum, hilum+vessel, 0.014, 0.005, 0.04)
		}
	}
	p.ellipsoid(0.12+0.26i, complex(p.randomNear(0.32, 0.05), 0.24), 0.5, 0.33) // heart
	p.ellipsoid(0.08-0.3i, 0.09+0.1i, 0, 0.2)                                   // aortic arch
	p.rod(-1i, -0.35i, 0.04, 0.035, -0.18)                                      // trachea
	p.spine(-1i, 1i, 18, 0.085, p.randomNear(0, 0.03), 0.13)
}

// chestLateral draws a chest from the side, with the spine on the right of the image.
func chestLateral(p *plate) {
	p.rod(-0.4i, 1.1i, 0.62, 0.66, 0.68)                                         // trunk
	p.ellipsoid(-0.02, complex(0.5, p.randomNear(0.68, 0.05)), 0, -0.52)         // lungs
	p.rod(0.05-0.7i, complex(p.randomNear(-0.5, 0.15), -1.2), 0.24, 0.18, 0.2)   // raised arms
	p.ellipsoid(-0.2+0.26i, complex(p.randomNear(0.29, 0.04), 0.25), -0.5, 0.33) // heart
	p.ellipsoid(-0.05+0.74i, 0.58+0.28i, 0.25, 0.3)                              // diaphragm
	p.arc(0.02-0.1i, 0.2+0.25i, -1.6, 1.8, 0.06, 0.08)                           // aorta
	p.rod(-0.45-0.5i, -0.57+0.2i, 0.03, 0.025, 0.2)                              // sternum
	vertebrae := p.spine(0.2-0.85i, 0.28+0.95i, 14, 0.085, p.randomNear(0.14, 0.05), 0.17)
	for _, vertebra := range vertebrae[1:11] {
		p.arc(vertebra-0.35, 0.5+0.3i, 1.4, 3.4, 0.024, 0.055) // rib
	}
}

// digits are those of a hand, from the little finger to the thumb. The first bone of each is its metacarpal.
var digits = []struct {
	base        point
	angle       float64
	boneLengths []float64
}{
	{-0.14 + 0.43i, -0.33, []float64{0.38, 0.24, 0.14, 0.11}},
	{-0.06 + 0.42i, -0.15, []float64{0.42, 0.3, 0.19, 0.12}},
	{0.02 + 0.42i, 0, []float64{0.47, 0.32, 0.2, 0.13}},
	{0.11 + 0.42i, 0.15, []float64{0.48, 0.29, 0.17, 0.12}},
	{0.18 + 0.48i, 0.68, []float64{0.32, 0.22, 0.16}},
}

// hand draws a left hand, palm down: the thumb is on the right of the image.
func hand(p *plate) {
	const wrist = 0.55i
	p.rod(wrist+0.1i, 1.4i, 0.22, 0.26, 0.2)     // forearm
	p.ellipsoid(0.02+0.22i, 0.36+0.42i, 0, 0.2)  // palm
	p.bone(0.08+0.66i, 0.1+1.5i, 0.075, 0.42)    // radius
	p.bone(-0.12+0.69i, -0.12+1.5i, 0.048, 0.42) // ulna
	for i := range 8 {
		carpal := complex(-0.135+0.09*float64(i%4), 0.49+0.1*float64(i/4))
		p.ellipsoid(carpal, complex(p.randomNear(0.05, 0.008), p.randomNear(0.052, 0.008)), p.randomNear(0, 1), 0.3)
	}
	spread := p.randomNear(1, 0.35)
	for _, digit := range digits {
		joint := digit.base
		angle := digit.angle * spread
		radius := 0.034
		var knuckle point
		for i, length := range digit.boneLengths {
			end := joint + step(length, angle)
			p.bone(joint, end, radius, 0.42)
			joint = end + step(0.012, angle)
			angle += p.randomNear(0, 0.05)
			radius *= 0.86
			if i == 0 {
				knuckle = joint
			}
		}
		p.rod(knuckle, joint-step(0.02, angle), 0.075, 0.052, 0.16) // soft tissue
	}
}

// skull draws a head from the side, with the face on the right of the image.
func skull(p *plate) {
	const middle = -0.04 - 0.2i
	vault := complex(p.randomNear(0.72, 0.04), p.randomNear(0.56, 0.03))
	p.ellipsoid(middle, vault+0.04+0.04i, 0, 0.15)  // scalp
	p.ellipsoid(middle, vault, 0, 1.2)              // outside of the vault
	p.ellipsoid(middle, vault-0.04-0.04i, 0, -0.85) // inside of the vault
	p.rod(-0.15+0.45i, -0.25+1.2i, 0.3, 0.3, 0.25)  // neck
	p.ellipsoid(0.42+0.33i, 0.3+0.42i, 0, 0.25)     // face
	p.ellipsoid(-0.08+0.17i, 0.15+0.09i, 0.4, 0.45) // petrous bone
	p.rod(0.1+0.08i, 0.6-0.04i, 0.02, 0.015, 0.25)  // base of the skull
	p.ellipsoid(0.52+0.08i, 0.1+0.11i, 0, -0.2)     // orbit
	p.ellipsoid(0.46+0.28i, 0.13+0.09i, 0, -0.14)   // maxillary sinus
	chin := complex(0.6, p.randomNear(0.72, 0.04))
	p.rod(0.1+0.24i, 0.17+0.56i, 0.04, 0.07, 0.25) // ramus of the mandible
	p.rod(0.24+0.6i, chin, 0.06, 0.065, 0.3)       // body of the mandible
	for i := range 12 {
		tooth := complex(0.34+0.06*float64(i%6), 0.43+0.1*float64(i/6)+0.012*float64(i%6))
		p.ellipsoid(tooth, 0.027+0.05i, 0, p.randomNear(0.35, 0.15))
	}
	p.spine(-0.1+0.42i, -0.18+1i, 5, 0.085, 0.02, 0.28)
}

// pelvis draws a pelvis from the front, with both hips.
func pelvis(p *plate) {
	p.ellipsoid(-0.1i, 1+1.3i, 0, 0.42) // soft tissue
	inlet := complex(p.randomNear(0.32, 0.04), p.randomNear(0.27, 0.03))
	for _, side := range bothSides {
		p.ellipsoid(complex(0.46*side, -0.36), 0.26+0.35i, 0.55*side, 0.3)            // iliac wing
		p.ellipsoid(complex(0.47*side, -0.38), 0.17+0.24i, 0.55*side, -0.14)          // iliac fossa
		p.arc(-0.02i, complex(side*real(inlet), imag(inlet)), 0.8, 2.95, 0.045, 0.24) // pelvic brim
		p.arc(complex(0.22*side, 0.37), complex(0.15*side, 0.12), 0.6, 5, 0.04, 0.22) // pubis and ischium
		hip := complex(0.49*side, 0.15)
		trochanter := complex(0.68*side, 0.33)
		p.arc(hip, complex(0.14*side, 0.14), -2.2, 0.8, 0.025, 0.2) // acetabulum
		p.ellipsoid(hip, 0.11+0.11i, 0, 0.3)                        // femoral head
		p.rod(hip, trochanter, 0.06, 0.08, 0.18)                    // femoral neck
		shaftEnd := complex(p.randomNear(0.6, 0.06)*side, 1.3)
		p.bone(trochanter-0.08i, shaftEnd, 0.08, 0.42)
	}
	p.ellipsoid(-0.24i, 0.2+0.24i, 0, 0.28) // sacrum
	p.spine(-0.95i, -0.53i, 4, 0.12, 0, 0.28)
	p.bowelGas(-0.35i, 0.45+0.3i, 5)
}

// knee draws a left knee from the front: the fibula is on the right of the image.
func knee(p *plate) {
	gap := p.randomNear(0.02, 0.012)
	lean := p.randomNear(0, 0.09)
	thigh := complex(lean, -1.4)
	shin := complex(lean, 1.4)
	p.rod(thigh, shin, p.randomNear(0.5, 0.05), 0.33, 0.26) // soft tissue
	// The femur and the tibia are hollow shafts.
	for _, shaft := range [][2]point{{thigh, -0.27i}, {shin, 0.24i}} {
		p.rod(shaft[0], shaft[1], 0.11, 0.145, 0.5)
		p.rod(shaft[0], shaft[1], 0.065, 0.125, -0.25)
	}
	p.ellipsoid(-0.25i, 0.25+0.22i, 0, 0.16) // lower end of the femur
	p.ellipsoid(0.2i, 0.23+0.17i, 0, 0.16)   // upper end of the tibia
	for _, side := range bothSides {
		p.ellipsoid(complex(0.145*side, -0.15-gap), 0.14+0.16i, 0, 0.27) // femoral condyle
		p.ellipsoid(complex(0.13*side, 0.09+gap), 0.17+0.08i, 0, 0.27)   // tibial plateau
	}
	patella := complex(p.randomNear(0.02, 0.03), p.randomNear(-0.33, 0.05))
	p.ellipsoid(patella, 0.15+0.16i, 0, 0.18)
	p.bone(0.25+0.22i, shin+0.21, 0.045, 0.32) // fibula
}

// lumbarSpine draws the lumbar spine from the front, with the last two ribs.
func lumbarSpine(p *plate) {
	p.rod(-1.2i, 1.2i, 0.85, 0.9, 0.38) // trunk
	vertebrae := p.spine(-0.95i, 0.5i, 7, 0.17, p.randomNear(0, 0.07), 0.3)
	for i, v := range vertebrae {
		p.ellipsoid(v+0.06i, 0.025+0.07i, 0, 0.2) // spinous process
		for _, side := range bothSides {
			p.ellipsoid(v+complex(0.1*side, -0.03), 0.03+0.04i, 0, 0.18) // pedicle
			if i < 2 {
				p.rod(v+complex(0.18*side, 0), v+complex(0.7*side, 0.35), 0.028, 0.022, 0.12) // rib
			} else {
				p.rod(v+complex(0.18*side, -0.02), v+complex(0.3*side, -0.03), 0.03, 0.022, 0.11) // transverse process
			}
		}
	}
	p.ellipsoid(0.86i, 0.28+0.26i, 0, 0.3) // sacrum
	for _, side := range bothSides {
		p.ellipsoid(complex(0.52*side, 0.8), 0.27+0.36i, 0.5*side, 0.25) // iliac wing
	}
	p.bowelGas(0, 0.45+0.6i, 7)
}
