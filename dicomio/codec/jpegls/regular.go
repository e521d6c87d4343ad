package jpegls

// numContexts counts the contexts of regular mode (T.87 A.3.4).
const numContexts = 365

// centre is the number of the context without gradients, when each of the three regions counts from 0 to 8.
const centre = numContexts - 1

// contexts hold the statistics of each class of neighbourhood (T.87 A.2.1).
type contexts struct {
	a [numContexts]int // sum of the sizes of the errors
	b [numContexts]int // sum of the errors, kept above −n and not above 0
	c [numContexts]int // correction of the prediction
	n [numContexts]int // number of errors
}

// predict is the edge-detecting predictor (T.87 A.4.1): ra+rb−rc, held between
// ra and rb. The compiler would turn min and max into branches here, because the
// result leads to an address, and noise makes those branches unpredictable.
func predict(ra, rb, rc int) int {
	m := negativePart(ra - rb)
	low, high := rb+m, ra-m
	return high + negativePart(low-rc) - negativePart(high-rc)
}

// negativePart is min(x, 0) without a branch.
func negativePart(x int) int { return x & (x >> 63) }

// unmap undoes the mapping of errors to 0, 1, 2, … (T.87 A.5.2).
func (p *parameters) unmap(mapped int, inverted bool) int {
	if inverted && p.near == 0 {
		mapped ^= 1
	}
	return (mapped >> 1) ^ -(mapped & 1)
}

// regular decodes a sample in regular mode (T.87 A.4 to A.6). A negative q
// stands for the context −q with the signs reversed.
func (d *decoder) regular(q, prediction int) int {
	sign := q>>63 | 1 // −1 or 1
	q *= sign
	a := d.a[q]
	b := d.b[q]
	c := d.c[q]
	n := d.n[q]
	prediction = min(max(prediction+sign*c, 0), d.maxVal)
	k := golombOrder(a, n)
	inverted := k == 0 && 2*b <= -n
	errval := d.unmap(d.golomb(k, d.codeLimit), inverted)

	// Update the statistics (A.6.1), and then the bias (A.6.2).
	a += abs(errval)
	b += errval * d.step
	if n == d.reset {
		a >>= 1
		b >>= 1
		n >>= 1
	}
	n++
	if b <= -n {
		b = max(b+n, 1-n)
		c = max(c-1, -128)
	} else if b > 0 {
		b = min(b-n, 0)
		c = min(c+1, 127)
	}
	d.a[q] = a
	d.b[q] = b
	d.c[q] = c
	d.n[q] = n
	d.chooseRow(q, a, b, n)
	return d.reconstruct(prediction, sign*errval)
}
