package kernel

import "sync"

const (
	// errorReach is a size beyond which all errors of one sign have the same effect on a bias.
	errorReach = 2*defaultReset + 4
	// The table has a row for each N, with an entry for each sum of B and an error.
	biasRow     = defaultReset + 2*errorReach + 1
	biasRowZero = defaultReset + errorReach
	numBiases   = defaultReset * biasRow
)

// afterError returns the N that follows n, and 1 if the statistics are halved on the way.
func afterError(n int) (next, halve int) {
	halve = n / defaultReset
	return n>>halve + 1, halve
}

// newBias returns a bias: a word that stands for B and N of a JPEG-LS context (T.87 A.6), so that one look
// into a table updates both. Each field lies where one instruction can use it:
//
//	bit  0       the next error halves the statistics
//	bit  7       2B ≤ −N
//	bits 8–23    the index in the table for an error of 0
//	bits 24–29   the next N, less 1
//	bits 30–31   the change to C that the last error made
func newBias(b, n, change int) uint32 {
	next, halve := afterError(n)
	lean := (2*b + n - 1) >> 31 & 1
	index := (n-1)*biasRow + biasRowZero + b
	return uint32(halve | lean<<7 | index<<8 | (next-1)<<24 | change<<30)
}

// sharedBiases returns the table of the bias that follows each bias and error.
var sharedBiases = sync.OnceValue(func() []uint32 {
	table := make([]uint32, numBiases)
	for i := range table {
		n, halve := afterError(i/biasRow + 1)
		b := (i%biasRow - biasRowZero) >> halve
		switch {
		case b <= -n:
			table[i] = newBias(max(b+n, 1-n), n, -1)
		case b > 0:
			table[i] = newBias(min(b-n, 0), n, 1)
		default:
			table[i] = newBias(b, n, 0)
		}
	}
	return table
})
