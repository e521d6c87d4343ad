package labels

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sheet"
)

// scientific matches a long number that a spreadsheet has rounded, such as 1.12113E+12.
var scientific = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d+$`)

// parseCode reads an IRMA code from a cell, undoing what spreadsheets and word processors do to it where that is safe.
func parseCode(cell string) (irma.Code, error) {
	const remedy = "write the code with its hyphens, or format the column as text"
	// An apostrophe or ="…" is how people keep a spreadsheet from reading a number.
	text := strings.Trim(norm.NFKC.String(cell), `'="`)
	text = strings.Map(normalizeSpaceAndDash, text)
	text = sheet.WithoutFraction(text)
	switch {
	case sheet.IsClutter(text):
		return irma.Unknown, nil
	case text == "":
		const format = "the row has no code; give one, %s if it is not known, or remove the row"
		return irma.Unknown, fmt.Errorf(format, irma.Unknown)
	case scientific.MatchString(text):
		return irma.Unknown, fmt.Errorf("a spreadsheet has rounded the code to the number %s; %s", cell, remedy)
	}
	code, err := irma.ParseCode(text)
	if err != nil && sheet.IsWholeNumber(text) {
		const format = "the code %.40s has %d digits, not 13: if a spreadsheet dropped zeros, %s; " +
			"if it is a class number, give the classes file"
		return code, fmt.Errorf(format, cell, len(text), remedy)
	}
	return code, err
}

// normalizeSpaceAndDash drops spaces, and turns a word processor's dashes back into hyphens.
func normalizeSpaceAndDash(r rune) rune {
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
	rows, err := sheet.ReadList(path, nil, nil)
	if err != nil {
		return nil, err
	}
	c := classes{}
	for _, row := range rows {
		code, err := irma.ParsePrefix(row.Value)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		number := sheet.PlainNumber(row.Key)
		_, repeated := c[number]
		if repeated || code.IsUnknown() {
			return nil, fmt.Errorf("line %d: class %.40s comes twice, or has no code", row.Line, number)
		}
		c[number] = code
	}
	return c, nil
}

// code returns the code of the class whose number is in a cell.
func (c classes) code(cell string) (irma.Code, error) {
	if code, ok := c[sheet.PlainNumber(cell)]; ok {
		return code, nil
	}
	if sheet.IsClutter(cell) {
		return irma.Unknown, nil
	}
	return irma.Unknown, fmt.Errorf("the classes file has no class %.40q", cell)
}
