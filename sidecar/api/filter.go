package api

import (
	"net/http"
	"strings"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/search"
)

// Filters are the parameters that narrow a list or a search.
type Filters struct {
	Code     string   `query:"code" doc:"An IRMA prefix, such as 1121-12 or *-*-5"`
	Modality []string `query:"modality" doc:"One or more modalities"`
	From     string   `query:"from" doc:"The earliest study date, YYYY-MM-DD or YYYYMMDD"`
	To       string   `query:"to" doc:"The latest study date"`
}

// filter returns the caller's filter, within what the caller may see.
func (c *call) filter(in Filters, archives []string, kinds ...string) (f search.Filter, err error) {
	if in.Code != "" {
		if f.Code, err = irma.ParsePrefix(in.Code); err != nil {
			return f, problemf(http.StatusBadRequest, "code: %v", err)
		}
	}
	for _, modality := range in.Modality {
		f.Modalities = append(f.Modalities, strings.ToUpper(strings.TrimSpace(modality)))
	}
	f.Archives, f.Kinds = append(f.Archives, archives...), kinds
	if f.From, err = dicomDate("from", in.From); err == nil {
		f.To, err = dicomDate("to", in.To)
	}
	return c.Narrow(f), err
}

func dicomDate(name, value string) (string, error) {
	date := strings.ReplaceAll(value, "-", "")
	if _, err := time.Parse("20060102", date); value != "" && err != nil {
		return "", problemf(http.StatusBadRequest, "%s: %.20q is not a date such as 2024-01-31", name, value)
	}
	return date, nil
}

// only turns an optional name into a filter's list.
func only(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}
