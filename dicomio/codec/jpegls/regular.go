package jpegls

// context holds the statistics of one class of neighbourhood (T.87 A.2.1).
type context struct {
	a uint32 // sum of the sizes of the errors
	b int32  // sum of the errors, kept between −n and 0
	n int32  // number of errors
	c int8   // correction of the prediction
	k uint8  // Golomb order, from a and n
}

// predict is the edge-detecting predictor (T.87 A.4.1).
func predict(ra, rb, rc int) int {
	return min(max(ra+rb-rc, min(ra, rb)), max(ra, rb))
}

// regular decodes a sample in regular mode (T.87 A.4 to A.6). A negative q
// stands for the context −q with the signs reversed.
func (d *decoder) regular(q, prediction int) int {
	sign := q>>63 | 1
	ctx := &d.contexts[q*sign]
	a, b, c, n := int(ctx.a), int(ctx.b), int(ctx.c), int(ctx.n)
	prediction = min(max(prediction+sign*c, 0), d.maxVal)
	mapped := d.golomb(uint(ctx.k), d.codeLimit)
	errval := mapped>>1 ^ -(mapped & 1)
	if d.near == 0 && ctx.k == 0 && 2*b <= -n {
		errval = ^errval
	}

	a += abs(errval)
	b += errval * d.step
	if n == d.reset {
		a, b, n = a>>1, b>>1, n>>1
	}
	n++
	if b <= -n {
		b, c = max(b+n, 1-n), max(c-1, -128)
	} else if b > 0 {
		b, c = min(b-n, 0), min(c+1, 127)
	}
	*ctx = context{uint32(a), int32(b), int32(n), int8(c), uint8(golombOrder(a, n))}
	return d.reconstruct(prediction, sign*errval)
}
