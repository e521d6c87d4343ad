package tagger

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"example.com/akin/features/irma"
)

// A belief lists an image's likeliest codes with their probabilities, for Rerank. Each entry is the CRC-32 of a code,
// followed by one byte that holds the square root of its probability. Entries name codes and not class numbers, so
// that the beliefs of two models can be compared.
const (
	beliefEntries  = 8
	beliefCodeLen  = 4
	beliefEntryLen = beliefCodeLen + 1
	// beliefScale is the byte that stands for a probability of 1.
	beliefScale = 255
)

// encodeBelief makes a belief from the probability of each code. It leaves out those that round to zero.
func encodeBelief(codes []irma.Code, p []float64) (belief []byte) {
	for _, class := range greatest(p, beliefEntries, nil) {
		root := uint8(math.Round(beliefScale * math.Sqrt(min(p[class], 1))))
		if root == 0 {
			continue
		}
		checksum := crc32.ChecksumIEEE([]byte(codes[class].String()))
		belief = binary.BigEndian.AppendUint32(belief, checksum)
		belief = append(belief, root)
	}
	return belief
}

// agreement is the Bhattacharyya coefficient of two beliefs, from 0 to 1. It is ½ if either is missing.
func agreement(a, b []byte) float64 {
	if len(a) < beliefEntryLen || len(b) < beliefEntryLen {
		return 0.5
	}
	sum := 0
	for ; len(a) >= beliefEntryLen; a = a[beliefEntryLen:] {
		for rest := b; len(rest) >= beliefEntryLen; rest = rest[beliefEntryLen:] {
			sameCode := [beliefCodeLen]byte(a) == [beliefCodeLen]byte(rest)
			if sameCode {
				sum += int(a[beliefCodeLen]) * int(rest[beliefCodeLen])
			}
		}
	}
	return min(float64(sum)/(beliefScale*beliefScale), 1)
}
