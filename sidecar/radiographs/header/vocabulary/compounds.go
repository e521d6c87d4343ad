package vocabulary

import (
	"slices"
	"unicode"
)

const (
	// maxCompound is the length of the longest word that is taken apart. It bounds the work on nonsense.
	maxCompound = 40
	// A shorter piece would be found by chance in unrelated words, as "per" is in "paper".
	minPiece         = 3
	minStopWordPiece = 4
)

// shortPieces may be part of a compound in spite of their length, as in CHESTPA and RXTORAX.
var shortPieces = []string{"ap", "pa", "rx", "xr"}

// compound takes a word such as "Kniegelenk" or "CHEST2V" apart, and returns the entries of each piece.
// It returns nil unless every piece is known, so that "handicap" is no hand.
func (v *Vocabulary) compound(w word) [][]entry {
	if len(w.letters) > maxCompound {
		return nil
	}
	// piecesFrom[i] has the pieces of the word from letter i on, or nil if that rest is not known.
	piecesFrom := make([][][]entry, len(w.letters)+1)
	piecesFrom[len(w.letters)] = [][]entry{}
	for start := len(w.letters) - 1; start >= 0; start-- {
		for end := len(w.letters); end > start; end-- {
			if piecesFrom[end] == nil {
				continue
			}
			piece := word{letters: w.letters[start:end], shortened: w.shortened && end == len(w.letters)}
			entries := v.pieceEntries(piece)
			if len(entries) > 0 {
				piecesFrom[start] = append([][]entry{entries}, piecesFrom[end]...)
				break
			}
		}
	}
	return piecesFrom[0]
}

// pieceEntries returns the entries of a piece of a compound, or nil if it is unknown, doubtful or too short.
func (v *Vocabulary) pieceEntries(piece word) []entry {
	for _, m := range v.phrases.matches([]word{piece}) {
		entries := slices.DeleteFunc(slices.Clone(m.entries), func(e entry) bool { return e.doubtful || e.unknown })
		if len(entries) > 0 && isLongEnough(piece, entries[0]) {
			return entries
		}
	}
	return nil
}

func isLongEnough(piece word, e entry) bool {
	switch {
	case slices.Contains(shortPieces, string(piece.letters)), unicode.IsDigit(piece.letters[0]):
		return true
	case e.isStopWord():
		return len(piece.letters) >= minStopWordPiece
	}
	return len(piece.letters) >= minPiece
}
