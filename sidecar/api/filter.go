package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// dicomDateLayout is how DICOM writes a date.
const dicomDateLayout = "20060102"

// Filters are the parameters that narrow a list or a search.
type Filters struct {
	Code     string   `query:"code" doc:"An IRMA prefix, such as 1121-12 or *-*-5"`
	Shows    string   `query:"shows" doc:"The tag in words, such as chest or left knee lateral"`
	Modality []string `query:"modality" doc:"One or more modalities"`
	From     string   `query:"from" doc:"The earliest study date, YYYY-MM-DD or YYYYMMDD"`
	To       string   `query:"to" doc:"The latest study date"`
}

// headerValues returns the parameter of each of the [record.HeaderAttributes], by the attribute's name.
func (in Filters) headerValues() map[string][]string {
	return map[string][]string{
		"modality": in.Modality,
	}
}

// parseFilter returns the filter that the caller asks for, within what the caller may see.
// An empty list of archives stands for all of them, and so does an empty kind.
func (c *call) parseFilter(in Filters, archives []string, kind anyKind) (record.Filter, error) {
	filter, err := in.parse()
	if err != nil {
		return record.Filter{}, err
	}
	if in.Shows != "" {
		filter, err = c.withShows(filter, in.Shows)
		if err != nil {
			return record.Filter{}, problemf(http.StatusBadRequest, "shows: %v", err)
		}
	}
	if len(archives) > 0 {
		filter.Archives = slices.Clone(archives)
	}
	filter.Kinds = onlyOrAll(record.Kind(kind))
	return c.Narrow(filter), nil
}

// withShows narrows a filter to the images whose tag says what some words do.
func (c *call) withShows(filter record.Filter, words string) (record.Filter, error) {
	patterns, err := c.Radiographs.Vocabulary().Patterns(words)
	if err != nil {
		return filter, err
	}
	filter.Shows = patterns
	if filter.Code.IsUnknown() {
		// The indexes narrow a search by Code, so it gets what all the patterns have in common.
		filter.Code = patterns[0]
		for _, pattern := range patterns {
			filter.Code = filter.Code.Common(pattern)
		}
	}
	return filter, nil
}

// parseCodeFilter reads the parameter code. A word such as "knee" has the form of a prefix, but would match nothing.
func parseCodeFilter(text string) (irma.Code, error) {
	if vocabulary.HasWords(text) {
		return irma.Unknown, fmt.Errorf("%.40q is not an IRMA prefix such as *-*-5; to filter by words, use shows", text)
	}
	return irma.ParsePrefix(text)
}

// visibleIn returns the filter for all that the caller may see in an archive, or in any archive for "".
func (c *call) visibleIn(archive string) record.Filter {
	return c.Narrow(record.Filter{Archives: onlyOrAll(archive)})
}

func (in Filters) parse() (filter record.Filter, err error) {
	if in.Code != "" {
		filter.Code, err = parseCodeFilter(in.Code)
		if err != nil {
			return filter, problemf(http.StatusBadRequest, "code: %v", err)
		}
	}

	typed := in.headerValues()
	filter.Header = map[string][]string{}
	for _, attribute := range record.HeaderAttributes {
		for _, value := range typed[attribute.Name] {
			filter.Header[attribute.Name] = append(filter.Header[attribute.Name], attribute.Normalise(value))
		}
	}

	filter.From, filter.To, err = parseDateRange(in.From, in.To)
	return filter, err
}

// parseDateRange returns the parameters from and to as DICOM dates. Either may be empty.
func parseDateRange(from, to string) (first, last string, err error) {
	first, err = parseDate("from", from)
	if err != nil {
		return "", "", err
	}
	last, err = parseDate("to", to)
	return first, last, err
}

func parseDate(parameter, value string) (string, error) {
	if value == "" {
		return "", nil
	}
	date := strings.ReplaceAll(value, "-", "")
	if _, err := time.Parse(dicomDateLayout, date); err != nil {
		return "", problemf(http.StatusBadRequest, "%s: %.20q is not a date such as 2024-01-31", parameter, value)
	}
	return date, nil
}

// onlyOrAll turns an optional parameter into a filter's list. An empty one gives nil, which lets everything through.
func onlyOrAll[T ~string](value T) []T {
	if value == "" {
		return nil
	}
	return []T{value}
}
