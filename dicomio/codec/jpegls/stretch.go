package jpegls

import (
	"math"
	"math/bits"
)

// This file is the fast path of regular mode in plain Go. Each sample waits for
// the one before it, through its context, its Golomb order and its code, so the
// aims are to keep that chain short and to have no branch that depends on noise.

const (
	// lookupBits is the number of bits of the data that index a row of the code table.
	lookupBits = 11
	// lookupRows counts one row for order 0 with the errors inverted, and then one for each order from 0 on.
	lookupRows = 9
	// spare is the index of an entry after the rows, which is filled in for each code that they do not hold.
	spare = lookupRows << lookupBits
	// deltaBias keeps the table unsigned, which amd64 indexes in one instruction.
	deltaBias = 1 << 15
	// maxStretchReset is the largest n for which chooseRow divides exactly.
	maxStretchReset = 255
)

// codeTable decodes the Golomb code at the start of some bits in one step.
type codeTable struct {
	delta  [spare + 1]uint16 // error·step + deltaBias
	size   [spare + 1]uint16 // |error|
	length [spare + 1]uint8  // in bits; 0 if the code is not in the table

	// rows holds where each context's row starts. It is indexed by centre ± q, so
	// that the lookup need not wait for the sign.
	rows        [2*centre + 1]uint32
	reciprocals [maxStretchReset + 1]uint64 // just under 2³²/n
}

func (d *decoder) buildCodeTable() {
	for n := 1; n <= maxStretchReset; n++ {
		d.reciprocals[n] = math.MaxUint32 / uint64(n)
	}
	for row := range lookupRows {
		k := max(row-1, 0)
		for mapped := range (lookupBits - k) << k {
			// The code is mapped>>k zeros, a one, and the low k bits.
			length := mapped>>k + 1 + k
			span := 1 << (lookupBits - length)
			code := 1<<k + mapped&(1<<k-1)
			first := row<<lookupBits + code*span
			for i := first; i < first+span; i++ {
				d.setCode(i, mapped, length, row)
			}
		}
	}
}

// setCode fills entry i of the table. A code that is invalid, or whose error is too large, gets the length 0.
func (d *decoder) setCode(i, mapped, length, row int) {
	errval := d.unmap(mapped, row == 0)
	size := abs(errval)
	if size*d.step >= deltaBias || mapped > 1<<d.qbpp {
		length = 0
	}
	d.delta[i] = uint16(errval*d.step + deltaBias)
	d.size[i] = uint16(size)
	d.length[i] = uint8(length)
}

// chooseRow notes the row that a context's next code is in. The Golomb order is
// the bit length of the largest whole number below a/n.
func (d *decoder) chooseRow(q, a, b, n int) {
	quotient := uint64(a) * d.reciprocals[uint8(n)] >> 32
	notInverted := uint64(-2*b-n) >> 63 // 1 if 2B > −N; it matters only for order 0
	start := uint32(bits.Len32(uint32(2*quotient+notInverted))) << lookupBits
	d.rows[centre+q] = start
	d.rows[centre-q] = start
}

// stretch decodes samples of a lone component from x on, as regular would. It returns the position at which
// it ends: stop, or a sample that starts a run or needs a rare step (an escape code, a clamp or a wrap).
//
// Some tests of indices below can never fail. They are there to replace the compiler's own, which cost more.
func (d *decoder) stretch(l *line, x, stop int) int {
	pos := d.bits.Pos
	samples := l.samples[:stop+1]
	ra := int(samples[x-1])
	rc := l.rc
	upper := d.region(samples[x], rc)
	for ; x > 0 && x < len(samples)-1; x++ {
		// This sample's first gradient is the next one's second.
		rb := samples[x]
		q := upper
		upper = d.region(samples[x+1], rb)
		gradient := uint(int(rc) + 1<<16 - ra)
		if gradient >= uint(len(d.regions)) {
			break
		}
		q = 9*(q+9*upper) + int(d.regions[gradient])
		if q == centre || uint(q) > 2*centre {
			break
		}

		code := uint(d.rows[q]) + uint(d.bits.Peek(pos)>>(64-lookupBits))
		// A code that is too long for the table is decoded into the spare entry.
		if code >= spare || d.length[code] == 0 {
			row := int(code >> lookupBits)
			w := d.bits.Peek(pos)
			k := max(row-1, 0) & 31
			zeros := bits.LeadingZeros64(w)
			if zeros > 16 { // No escape code has fewer than 17.
				break
			}
			code = spare
			mapped := (zeros-1)<<k + int(w<<zeros>>(63-k))
			d.setCode(spare, mapped, zeros+1+k, row)
			if d.length[spare] == 0 {
				break
			}
		}

		// Predict and reconstruct. Sign is all ones for a negative context, and then (v ^ sign) - sign is −v.
		prediction := predict(ra, int(rb), int(rc))
		q -= centre
		sign := q >> 63
		q = (q ^ sign) - sign
		if uint(q) >= numContexts {
			break
		}
		prediction += (d.c[q] ^ sign) - sign
		if uint(prediction) > uint(d.maxVal) {
			break
		}
		ra = prediction - sign - deltaBias + (int(d.delta[code]) ^ int(uint16(sign)))
		if uint(ra) > uint(d.maxVal) {
			break
		}
		rc = rb
		samples[x] = uint16(ra)
		pos += uint(d.length[code])

		// Update the context as regular does, but without its branches.
		a := d.a[q] + int(d.size[code])
		b := d.b[q] + int(d.delta[code]) - deltaBias
		n := d.n[q]
		if n == d.reset {
			a >>= 1
			b >>= 1
			n >>= 1
		}
		d.a[q] = a
		adjust := (b+n)>>63 - (-b)>>63 // −1, 0 or 1
		c := d.c[q] + adjust
		if c == int(int8(c)) { // C stays from −128 to 127
			d.c[q] = c
		}
		b = max(min(b-adjust*(n+1), 0), -n)
		d.b[q] = b
		d.n[q] = n + 1
		d.chooseRow(q, a, b, n+1)
	}
	d.bits.Pos = pos
	l.rc = rc
	return x
}
