package jpeg

// A pair is one or two AC tokens that lie wholly within lookupBits, with their values worked out. Each lookup must wait
// for the length that the last one found, so two tokens at a time are read nearly twice as fast.
//
// A token that is alone takes the second place, after a first with a step and a value of 0.
type pair struct {
	values [2]int16
	steps  [2]uint8
	length uint16
}

// noPair stands where the first token is too long. Its step leads past the last coefficient.
var noPair = pair{steps: [2]uint8{endOfBlock, 0}}

// A pairTable has the pair for each string of lookupBits.
type pairTable [1 << lookupBits]pair

func newPairTable(ac *huffmanTable) *pairTable {
	pairs := new(pairTable)
	for index := range pairs {
		pairs[index] = ac.pairAt(uint64(index) << (64 - lookupBits))
	}
	return pairs
}

// pairAt returns the pair at the top of w.
func (h *huffmanTable) pairAt(w uint64) pair {
	first := h.lookup(w)
	if first.length == 0 || first.length > lookupBits {
		return noPair
	}
	firstValue, rest := first.take(w)
	second := h.lookup(rest)
	length := first.length + second.length
	if first.step == endOfBlock || second.length == 0 || length > lookupBits {
		return pair{
			values: [2]int16{0, int16(firstValue)},
			steps:  [2]uint8{0, first.step},
			length: uint16(first.length),
		}
	}
	secondValue, _ := second.take(rest)
	return pair{
		values: [2]int16{int16(firstValue), int16(secondValue)},
		steps:  [2]uint8{first.step, second.step},
		length: uint16(length),
	}
}
