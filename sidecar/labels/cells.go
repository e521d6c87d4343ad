package labels

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/akin/features/irma"
)

var (
	wholeNumber = regexp.MustCompile(`^(\d+)(?:[.,]0+)?$`)
	scientific  = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d+$`)
)

// withoutFraction undoes a spreadsheet's "7.0".
func withoutFraction(cell string) string { return wholeNumber.ReplaceAllString(cell, "$1") }

// plainNumber spells a whole number in one way, and leaves other text as it is.
func plainNumber(cell string) string {
	n, err := strconv.ParseFloat(strings.Replace(norm.NFKC.String(cell), ",", ".", 1), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) >= 1<<53 {
		return cell
	}
	return strconv.FormatFloat(n, 'f', 0, 64)
}

// noValue is how people, statistics programs and spreadsheets say that a cell has no value.
var noValue = []string{"na", "n/a", "nan", "null", "#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!"}

// UnlessMissing empties a cell that says that it has no value.
func UnlessMissing(cell string) string {
	if slices.Contains(noValue, strings.ToLower(cell)) {
		return ""
	}
	return cell
}

// isClutter knows the marks for an image in none of a year's classes: ImageCLEF's C, and a database's null.
func isClutter(cell string) bool { return cell == "C" || cell == "CCCC-CCC-CCC-CCC" || cell == `\N` }

func parseCode(cell string) (irma.Code, error) {
	const remedy = "write the code with its hyphens, or format the column as text"
	// An apostrophe or ="…" is how people keep a spreadsheet from reading a number.
	text := withoutFraction(strings.Map(asTyped, strings.Trim(norm.NFKC.String(cell), `'="`)))
	switch {
	case isClutter(text):
		return irma.Unknown, nil
	case text == "":
		return irma.Unknown, fmt.Errorf("the row has no code; give one, %s if it is not known, or remove the row", irma.Unknown)
	case scientific.MatchString(text):
		return irma.Unknown, fmt.Errorf("a spreadsheet has rounded the code to the number %s; %s", cell, remedy)
	}
	code, err := irma.ParseCode(text)
	if err != nil && wholeNumber.MatchString(text) {
		return code, fmt.Errorf("the code %.40s has %d digits, not 13: if a spreadsheet dropped zeros, %s; if it is a class number, give the classes file", cell, len(text), remedy)
	}
	return code, err
}

// asTyped drops spaces, and undoes a word processor's dashes.
func asTyped(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return -1
	case unicode.Is(unicode.Dash, r):
		return '-'
	}
	return r
}

// classes maps ImageCLEF's class numbers to codes.
type classes map[string]irma.Code

// readClasses reads lines such as "1;1123-127-500-000", or "1;11-1-50-0" for the shorter codes of 2005.
func readClasses(path string) (classes, error) {
	records, err := readTable(path, nil, nil)
	if err != nil {
		return nil, err
	}
	c := classes{}
	for _, r := range records {
		code, err := irma.ParsePrefix(r.value)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		number := plainNumber(r.key)
		if _, repeated := c[number]; repeated || code.IsUnknown() {
			return nil, fmt.Errorf("line %d: class %.40s comes twice, or has no code", r.line, number)
		}
		c[number] = code
	}
	return c, nil
}

func (c classes) code(cell string) (irma.Code, error) {
	if code, ok := c[plainNumber(cell)]; ok {
		return code, nil
	}
	if isClutter(cell) {
		return irma.Unknown, nil
	}
	return irma.Unknown, fmt.Errorf("the classes file has no class %.40q", cell)
}
