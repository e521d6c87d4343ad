package jpegls

// runOrders is J: a one bit stands for a run of 2^J samples (T.87 A.7.1.2).
var runOrders = [32]uint8{
	0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3,
	4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15,
}

// runContext holds the statistics of the samples that interrupt runs (T.87 A.7.2).
type runContext struct {
	a, n      int
	negatives int // Nn
}

// run decodes the run that starts at x and the pixel that interrupts it, and
// returns the next position. Interleaved samples share the first run index.
func (d *decoder) run(components []line, x int) int {
	index := components[0].runIndex
	end := len(components[0].samples) - 1
	stop := x
	for stop < end && d.bits.Bits(1) == 1 {
		stop += 1 << runOrders[index]
		if stop <= end {
			index = min(index+1, len(runOrders)-1)
		}
	}
	interrupted := stop < end
	if interrupted {
		stop += d.bits.Bits(uint(runOrders[index]))
		if stop >= end {
			d.invalid = true
			return end
		}
	}
	stop = min(stop, end)
	for i := range components {
		l := &components[i]
		ra := l.samples[x-1]
		run := l.samples[x:stop]
		for j := range run {
			run[j] = ra
		}
		if interrupted {
			limit := d.codeLimit - int(runOrders[index]) - 1
			alone := len(components) == 1
			l.set(stop, d.interruption(int(ra), int(l.samples[stop]), limit, alone))
		}
	}
	if interrupted {
		index = max(index-1, 0)
		stop++
	}
	components[0].runIndex = index
	return stop
}

// interruption decodes the sample that ends a run (T.87 A.7.2). Only a sample
// that is coded alone is sure to differ from the run, which kind 1 relies on.
func (d *decoder) interruption(ra, rb, limit int, alone bool) int {
	kind := 0 // RItype: 1 where Ra and Rb agree
	prediction := rb
	sign := (rb-ra)>>63 | 1 // −1 if Ra is greater, and otherwise 1
	if alone && abs(ra-rb) <= d.near {
		kind = 1
		prediction = ra
		sign = 1
	}
	ctx := &d.runContexts[kind]
	k := golombOrder(ctx.a+kind*(ctx.n>>1), ctx.n)
	mapped := d.golomb(k, limit)
	errval := (mapped + kind + 1) >> 1
	negative := (mapped + kind) & 1
	if k == 0 && 2*ctx.negatives < ctx.n {
		negative ^= 1
	}
	errval *= 1 - 2*negative

	ctx.negatives -= errval >> 63 // adds 1 if the error is negative
	ctx.a += (mapped + 1 - kind) >> 1
	if ctx.n == d.reset {
		ctx.a >>= 1
		ctx.n >>= 1
		ctx.negatives >>= 1
	}
	ctx.n++
	return d.reconstruct(prediction, sign*errval)
}
