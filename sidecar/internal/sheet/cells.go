package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var wholeNumber = regexp.MustCompile(`^(\d+)(?:[.,]0+)?$`)

// IsWholeNumber reports whether a cell is digits, which a spreadsheet may have followed by ".0" or ",00".
func IsWholeNumber(cell string) bool { return wholeNumber.MatchString(cell) }

// WithoutFraction turns a spreadsheet's "7.0" back into "7". Unlike [PlainNumber], it keeps leading zeros.
func WithoutFraction(cell string) string { return wholeNumber.ReplaceAllString(cell, "$1") }

// PlainNumber spells a whole number in one way, so that "007", "7,0" and "7.00E+00" are all "7".
// It leaves other text as it is.
func PlainNumber(cell string) string {
	// From here on, a float64 cannot hold every whole number.
	const exactLimit = 1 << 53
	withDecimalPoint := strings.Replace(norm.NFKC.String(cell), ",", ".", 1)
	n, err := strconv.ParseFloat(withDecimalPoint, 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) >= exactLimit {
		return cell
	}
	return strconv.FormatFloat(n, 'f', 0, 64)
}

// missingMarks are how people, statistics programs and spreadsheets say that a cell has no value.
var missingMarks = []string{
	"na", "n/a", "nan", "null", "#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!",
}

// UnlessMissing returns the cell, or "" if it is a mark for a missing value, such as NA.
func UnlessMissing(cell string) string {
	if slices.Contains(missingMarks, strings.ToLower(cell)) {
		return ""
	}
	return cell
}

// RemovalMark in a cell removes the value that is stored.
const RemovalMark = "(none)"

// IsClutter reports whether a cell marks an image that is in none of the classes of an ImageCLEF list.
// The marks are ImageCLEF's C, and a database's null.
func IsClutter(cell string) bool { return cell == "C" || cell == "CCCC-CCC-CCC-CCC" || cell == `\N` }
