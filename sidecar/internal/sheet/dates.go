package sheet

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// timeOfDay matches the time that a spreadsheet may put after a date.
var timeOfDay = regexp.MustCompile(`(?i)[T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(Z|UTC|[+-]\d\d:?\d\d)?$`)

// These are layouts for [time.Parse]. A date with dots has its day first wherever it is written.
var (
	unambiguousLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日",
		"2.1.2006", "2. 1. 2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2 Jan 06", "2Jan2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
	}
	dayFirstLayouts   = []string{"2/1/2006", "2-1-2006", "2/1/06"}
	monthFirstLayouts = []string{"1/2/2006", "1-2-2006", "1/2/06"}
)

// Dates reads the dates of one column.
type Dates struct {
	// These tell that some cell can be read only with its day first, or only with its month first.
	hasDayFirst, hasMonthFirst bool
}

// DatesIn returns the reader for the cells of a column.
func DatesIn(cells []string) Dates {
	var d Dates
	for _, cell := range cells {
		dayFirst := parseDate(cell, dayFirstLayouts)
		monthFirst := parseDate(cell, monthFirstLayouts)
		d.hasDayFirst = d.hasDayFirst || (dayFirst != "" && monthFirst == "")
		d.hasMonthFirst = d.hasMonthFirst || (monthFirst != "" && dayFirst == "")
	}
	return d
}

// Parse returns a cell as YYYYMMDD. It reads 01/02/2024 only if the column's other cells show which number is the day.
func (d Dates) Parse(cell string) (string, error) {
	if date := parseDate(cell, unambiguousLayouts); date != "" {
		return date, nil
	}
	dayFirst := parseDate(cell, dayFirstLayouts)
	monthFirst := parseDate(cell, monthFirstLayouts)
	const advice = "write the column's dates as 2024-01-31"
	switch {
	case dayFirst == "" && monthFirst == "":
		return "", fmt.Errorf("%.30q is not a date; %s", cell, advice)
	case dayFirst == monthFirst, d.hasDayFirst && !d.hasMonthFirst:
		return dayFirst, nil
	case d.hasMonthFirst && !d.hasDayFirst:
		return monthFirst, nil
	}
	return "", fmt.Errorf("the column does not show whether %.30q starts with the day or the month; %s", cell, advice)
}

// parseDate returns a cell as YYYYMMDD by the first layout that fits, or "" if none does.
func parseDate(cell string, layouts []string) string {
	text := strings.Join(strings.Fields(norm.NFKC.String(cell)), " ")
	text = WithoutFraction(timeOfDay.ReplaceAllString(text, ""))
	for _, layout := range layouts {
		date, err := time.Parse(layout, text)
		if err == nil {
			return date.Format("20060102")
		}
	}
	return ""
}
