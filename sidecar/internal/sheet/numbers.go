package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	// decimalNumber matches a number with at most one decimal mark. It has no more whole digits than a float64 holds.
	decimalNumber = regexp.MustCompile(`^[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?$`)
	// groupedNumber matches a number whose digits are grouped in thousands. It also matches 1,234 and 1.234.
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([., '’]\d{3})+([.,]\d+)?$`)
	// trailingUnit matches a usual unit of measurement at the end of a cell.
	trailingUnit = regexp.MustCompile(`(?i)\s*([mc]m[23]?|ml|cc|kg|%|°|deg|degrees)$`)
)

// foldNumber replaces the full-width digits, the minus sign and the special spaces of a cell with those of ASCII.
func foldNumber(cell string) string { return strings.ReplaceAll(norm.NFKC.String(cell), "\u2212", "-") }

// LooksLikeNumber reports whether a cell is a number in any spelling, even one that [Numbers.Parse] refuses.
func LooksLikeNumber(cell string) bool {
	cell = foldNumber(cell)
	return decimalNumber.MatchString(cell) || groupedNumber.MatchString(cell)
}

// HasUnit reports whether a cell is a number with a unit, such as "12.5 mm".
func HasUnit(cell string) bool {
	cell = foldNumber(cell)
	withoutUnit := trailingUnit.ReplaceAllString(cell, "")
	return withoutUnit != cell && LooksLikeNumber(withoutUnit)
}

// Numbers reads the numbers of one column, with a decimal point or a decimal comma.
type Numbers struct {
	// These tell that some cell has the mark where it cannot separate thousands.
	hasDecimalComma, hasDecimalPoint bool
}

// NumbersIn returns the reader for the cells of a column.
func NumbersIn(cells []string) Numbers {
	var n Numbers
	for _, cell := range cells {
		cell = foldNumber(cell)
		if decimalNumber.MatchString(cell) && !groupedNumber.MatchString(cell) {
			n.hasDecimalComma = n.hasDecimalComma || strings.Contains(cell, ",")
			n.hasDecimalPoint = n.hasDecimalPoint || strings.Contains(cell, ".")
		}
	}
	return n
}

// Parse reads a cell. It takes 1,234 for a fraction only if the column has decimal commas and no decimal points, and
// 1.234 only if the column has no decimal commas. Otherwise either could be over a thousand, and is refused.
func (n Numbers) Parse(cell string) (float64, error) {
	text := foldNumber(cell)
	isDecimal := decimalNumber.MatchString(text)
	if groupedNumber.MatchString(text) {
		markIsDecimal := !n.hasDecimalComma
		if strings.Contains(text, ",") {
			markIsDecimal = n.hasDecimalComma && !n.hasDecimalPoint
		}
		if !isDecimal || !markIsDecimal {
			const advice = "write the column with decimal points, and without marks between thousands"
			return 0, fmt.Errorf("%.30q may have a mark between thousands; %s", cell, advice)
		}
	}
	if !isDecimal {
		return 0, fmt.Errorf("%.30q is not a number; leave the cell empty if there is none", cell)
	}
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}
