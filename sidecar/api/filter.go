package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// dicomDateLayout is how DICOM writes a date.
const dicomDateLayout = "20060102"

// Filters are the parameters that narrow a list or a search.
type Filters struct {
	Code     string   `query:"code" doc:"An IRMA prefix, such as 1121-12 or *-*-5"`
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
	if len(archives) > 0 {
		filter.Archives = slices.Clone(archives)
	}
	filter.Kinds = onlyOrAll(record.Kind(kind))
	return c.Narrow(filter), nil
}

// visibleIn returns the filter for all that the caller may see in an archive, or in any archive for "".
func (c *call) visibleIn(archive string) record.Filter {
	return c.Narrow(record.Filter{Archives: onlyOrAll(archive)})
}

func (in Filters) parse() (filter record.Filter, err error) {
	if in.Code != "" {
		filter.Code, err = irma.ParsePrefix(in.Code)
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
