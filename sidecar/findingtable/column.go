package findingtable

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/internal/sheet"
	"example.com/akin/sidecar/record"
)

// maxCategories is how many different words a column may have and still hold categories, if most occur only once.
const maxCategories = 50

var (
	// declaredType matches a heading that ends in its type, as in "side (category)".
	declaredType = regexp.MustCompile(`(?i)^(.*?)\s*\((number|category|text)\)$`)
	// wordBoundary matches where a word ends within a heading such as PatientID.
	wordBoundary = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

	// identifyingName matches the names of the columns that say who or which image, and not what was found.
	identifyingName = regexp.MustCompile(`(^|_)(ids?|uid|mrn|ssn|dob|surname|address|phone|telephone|e_?mail|` +
		`postcode|zip|accession|issuer|archive|file|filename|path|birth_?(date|day)|date_of_birth)$|` +
		`^((patient|subject|participant|case|study|series|image|record|hospital|nhs)_?(id|no|nr|number|name)?|pid|` +
		`(patient_|patient_s_|first_?|last_?|family_?|given_?|full_?)?name|index|unnamed_\d+)$`)

	// textName matches the names of the columns that hold free text, or that may name a person or a day.
	textName = regexp.MustCompile(
		`(^|_)(notes?|comments?|remarks?|report|text|description|impression|conclusion|date|by|author|name)$|^date_`)
)

// column is one column of a table.
type column struct {
	index   int
	heading string
	// ignored says why the column holds no findings, or is "".
	ignored string

	// name is that of the column's finding.
	name string
	// fixedType is the type of every value. Where it is "", a cell is a number if it reads as one, or else a category.
	fixedType record.FindingType
	// declared tells that the heading states the type.
	declared bool
	// exported tells that Akin wrote the column, from a stored finding.
	exported bool
	// tooVaried tells that the column has so many different words that they are more likely text than categories.
	tooVaried bool
	// ofCervigrams marks a column that has a fixed meaning in the row of a cervigram.
	ofCervigrams bool
	numbers      sheet.Numbers
	// missing counts the cells that have a mark such as NA in place of a value, by that mark.
	missing map[string]int
}

func (c *column) holdsFindings() bool { return c.ignored == "" }

// readColumns decides what each column of a table holds. It leaves out those that have neither a heading nor a value.
func readColumns(rows []sheet.Row) []*column {
	width := len(rows[0].Header())
	for _, r := range rows {
		width = max(width, r.Width())
	}
	var used []*column
	for index := range width {
		c := readHeading(rows[0], index)
		// A cohort has a cervigram's columns even if it has only radiographs, whose findings may have the same names.
		isFiller := c.heading == "" || (c.ofCervigrams && isCohort(rows[0]))
		isEmpty := !slices.ContainsFunc(rows, func(r sheet.Row) bool { return r.Cell(index) != "" })
		if isFiller && isEmpty {
			continue
		}
		c.inspect(c.cells(rows))
		c.countMissing(rows)
		used = append(used, c)
	}
	ignoreRepeatedNames(used)
	return used
}

func readHeading(anyRow sheet.Row, index int) *column {
	c := &column{index: index}
	if index < len(anyRow.Header()) {
		c.heading = anyRow.Header()[index]
	}
	isThis := func(names sheet.Column) bool { return anyRow.Index(names) == index }
	c.ofCervigrams = slices.ContainsFunc(findings.Columns, isThis)

	title := c.heading
	if parts := declaredType.FindStringSubmatch(title); parts != nil {
		title = parts[1]
		c.fixedType = record.FindingType(strings.ToLower(parts[2]))
		c.declared = true
	}
	if isCohort(anyRow) && findingPrefix.MatchString(title) {
		title = findingPrefix.ReplaceAllString(title, "")
		c.exported = true
	}
	name, nameErr := record.FindingName(title)
	c.name = name
	// The patterns need the words of a heading such as PatientID apart. After an error there are none to match.
	words, _ := record.FindingName(wordBoundary.ReplaceAllString(title, "$1 $2"))
	switch {
	case slices.ContainsFunc(keyColumns, isThis):
		c.ignored = "names the image or the study"
	case isPartOfExport(anyRow, index):
		c.ignored = describesImage
	case c.heading == "":
		c.ignored = "has no heading"
	case nameErr != nil:
		c.ignored = "cannot be a finding: " + nameErr.Error()
	case c.declared:
	case identifyingName.MatchString(words) && !c.exported:
		c.ignored = "is an identifier"
	case textName.MatchString(words):
		c.fixedType = record.TextFinding
	}
	return c
}

// ignoreRepeatedNames passes over the columns that share a name, as nothing tells which of them is meant.
func ignoreRepeatedNames(columns []*column) {
	uses := map[string]int{}
	for _, c := range columns {
		if c.holdsFindings() {
			uses[c.name]++
		}
	}
	for _, c := range columns {
		if c.holdsFindings() && uses[c.name] > 1 && !c.ofCervigrams {
			c.ignored = "has the same name as another column"
		}
	}
}

// cells returns the column's cells that have a value.
func (c *column) cells(rows []sheet.Row) []string {
	var cells []string
	for _, r := range rows {
		if cell := sheet.UnlessMissing(r.Cell(c.index)); cell != "" && cell != sheet.RemovalMark {
			cells = append(cells, cell)
		}
	}
	return cells
}

// countMissing counts the column's marks for a missing value.
func (c *column) countMissing(rows []sheet.Row) {
	c.missing = map[string]int{}
	for _, r := range rows {
		if cell := r.Cell(c.index); cell != "" && sheet.UnlessMissing(cell) == "" {
			c.missing[cell]++
		}
	}
}

// inspect learns from a column's cells how its numbers are written, and whether its words are free text.
func (c *column) inspect(cells []string) {
	c.numbers = sheet.NumbersIn(cells)
	words := 0
	different := map[string]bool{}
	for _, cell := range cells {
		if sheet.LooksLikeNumber(cell) {
			continue
		}
		words++
		different[cell] = true
		isProse := utf8.RuneCountInString(cell) > record.MaxCategory || strings.Contains(cell, "\n")
		if isProse && !c.declared {
			c.fixedType = record.TextFinding
		}
	}
	c.tooVaried = len(different) > maxCategories && 2*len(different) > words
}

// settleType lets a column's words keep the type that its name has among the stored findings.
func (c *column) settleType(inUse []*record.FindingUse) {
	isStoredAs := func(valueType record.FindingType) bool {
		hasType := func(u *record.FindingUse) bool { return u.Name == c.name && u.Type == valueType }
		return slices.ContainsFunc(inUse, hasType)
	}
	onlyCategories := isStoredAs(record.CategoryFinding) && !isStoredAs(record.NumberFinding)
	if c.exported && !c.declared && onlyCategories && !isStoredAs(record.TextFinding) {
		// A category such as "12" comes back as it went out, and not as a number.
		c.fixedType = record.CategoryFinding
	}
	if c.declared || isStoredAs(record.CategoryFinding) {
		return
	}
	onlyText := isStoredAs(record.TextFinding) && !isStoredAs(record.NumberFinding)
	if c.tooVaried || onlyText {
		c.fixedType = record.TextFinding
	}
}

// value reads the column's cell in a row. An empty cell gives nothing, and a removal gives the zero value.
func (c *column) value(r sheet.Row) (value record.FindingValue, given bool, err error) {
	cell := sheet.UnlessMissing(r.Cell(c.index))
	isNumber := c.fixedType == record.NumberFinding || (c.fixedType == "" && sheet.LooksLikeNumber(cell))
	switch {
	case cell == "":
		return value, false, nil
	case cell == sheet.RemovalMark:
	case isNumber:
		number, err := c.numbers.Parse(cell)
		return record.FindingValue{Number: &number}, true, err
	case c.fixedType == record.TextFinding:
		value.Text = cell
	case sheet.HasUnit(cell) && !c.declared && !c.exported:
		// As a category, a measurement would be missed by every filter that compares numbers.
		const format = `%.30q is a number with a unit; put the unit in the heading, or end the heading with "(category)"`
		return value, true, fmt.Errorf(format, cell)
	default:
		value.Category = cell
	}
	return value, true, nil
}
