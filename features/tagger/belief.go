package tagger

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"example.com/akin/features/irma"
)

// A belief lists an image's likeliest codes. Each entry is the CRC-32 of a code and the root of its
// probability in a byte. Naming codes, not classes, keeps the beliefs of two models comparable.
const (
	beliefEntries  = 8
	beliefEntryLen = 5
)

func encodeBelief(codes []irma.Code, p []float64) (belief []byte) {
	for _, class := range greatest(p, beliefEntries, nil) {
		if root := uint8(math.Round(255 * math.Sqrt(min(p[class], 1)))); root > 0 {
			belief = append(binary.BigEndian.AppendUint32(belief, crc32.ChecksumIEEE([]byte(codes[class].String()))), root)
		}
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
			if [4]byte(a) == [4]byte(rest) {
				sum += int(a[4]) * int(rest[4])
			}
		}
	}
	return min(float64(sum)/(255*255), 1)
}
