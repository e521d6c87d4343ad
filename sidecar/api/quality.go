package api

import (
	"context"
	"net/http"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) qualityRoutes() {
	handle(s, (*call).getQuality, operation{
		id:      "get-quality",
		route:   "GET " + Prefix + "/quality",
		summary: "Count empty headers, wrong headers and turned radiographs, by station and month",
		role:    access.Reader,
	})
	handle(s, (*call).listDuplicates, operation{
		id:      "list-duplicates",
		route:   "GET " + Prefix + "/duplicates",
		summary: "List the pictures that an archive has under two patients",
		role:    access.Reader,
	})
}

// Quality tells how good the headers of each station's radiographs are.
type Quality struct {
	From       string         `json:"from,omitempty" doc:"The first study date that was counted, if there is a bound"`
	To         string         `json:"to,omitempty" doc:"The last"`
	Months     []StationMonth `json:"months"`
	Confusions []Confusion    `json:"confusions" doc:"The 20 commonest, each at one station"`
	Incomplete bool           `json:"incomplete,omitempty" doc:"Some images that an earlier version stored are not counted yet, or not under their station"`
}

// StationMonth has the numbers of one station's radiographs in one month.
type StationMonth struct {
	Station     string  `json:"station" doc:"Empty for the images that name none"`
	Month       string  `json:"month" doc:"YYYY-MM of the study, or empty"`
	Images      int     `json:"images"`
	Tagged      int     `json:"tagged" doc:"Those that a model has seen; only they can be found wrong or turned"`
	EmptyHeader int     `json:"empty_header" doc:"Those whose header has no body part"`
	WrongHeader int     `json:"wrong_header" doc:"Those whose tag rules out what the header says"`
	Turned      int     `json:"turned"`
	EmptyShare  float64 `json:"empty_share" doc:"Of images"`
	WrongShare  float64 `json:"wrong_share" doc:"Of tagged, or 0 if none is"`
	TurnedShare float64 `json:"turned_share" doc:"Of tagged, or 0 if none is"`
}

// Confusion is one way in which a station's headers are wrong.
type Confusion struct {
	Confusion string `json:"confusion" doc:"The value of the filter of this name"`
	Station   string `json:"station"`
	Attribute string `json:"attribute"`
	Header    string `json:"header" doc:"What the attribute says"`
	Pixels    string `json:"pixels" doc:"What the images show"`
	Images    int    `json:"images"`
}

type qualityInput struct {
	Archive []string `query:"archive"`
	Station string   `query:"station" doc:"A StationName, exactly, or (none)"`
	From    string   `query:"from" doc:"The first month, YYYY-MM"`
	To      string   `query:"to" doc:"The last month"`
	Months  int      `query:"months" minimum:"0" maximum:"1200" doc:"Only the last so many months that have images; by default all"`
}

// These are the forms of a month in the API and in the store.
const (
	isoMonthLayout    = "2006-01"
	storedMonthLayout = "200601"
)

func (c *call) getQuality(ctx context.Context, in *qualityInput) (*Quality, error) {
	filter, err := c.parseFilter(Filters{Station: in.Station}, in.Archive, anyKind(record.Radiograph))
	if err != nil {
		return nil, err
	}
	selection := record.QualitySelection{Archives: filter.Archives, Stations: filter.Header[record.StationAttribute]}
	selection.From, err = parseMonth("from", in.From)
	if err != nil {
		return nil, err
	}
	selection.To, err = parseMonth("to", in.To)
	if err != nil {
		return nil, err
	}

	if err := c.warnIfUnfilled(filter); err != nil {
		return nil, err
	}
	quality, err := c.Catalogue.Quality(ctx, selection, in.Months)
	if err != nil {
		return nil, err
	}
	out := presentQuality(quality)
	out.Incomplete = c.incomplete
	return out, nil
}

func parseMonth(parameter, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	month, err := time.Parse(isoMonthLayout, text)
	if err != nil {
		return "", problemf(http.StatusBadRequest, "%s: %.20q is not a month such as 2024-01", parameter, text)
	}
	return month.Format(storedMonthLayout), nil
}

func presentQuality(quality *record.Quality) *Quality {
	out := &Quality{Months: []StationMonth{}, Confusions: []Confusion{}}
	if first, err := time.Parse(storedMonthLayout, quality.From); err == nil {
		out.From = first.Format(time.DateOnly)
	}
	if last, err := time.Parse(storedMonthLayout, quality.To); err == nil {
		out.To = last.AddDate(0, 1, -1).Format(time.DateOnly)
	}
	for _, count := range quality.Counts {
		out.Months = append(out.Months, presentStationMonth(count))
	}
	for _, count := range quality.Confusions {
		confusion := Confusion{Confusion: string(count.Confusion), Station: count.Station, Images: count.Images}
		confusion.Attribute, confusion.Pixels, confusion.Header = count.Confusion.Parts()
		out.Confusions = append(out.Confusions, confusion)
	}
	return out
}

func presentStationMonth(count *record.QualityCount) StationMonth {
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	out := StationMonth{
		Station:     count.Station,
		Images:      count.Images,
		Tagged:      count.Tagged,
		EmptyHeader: count.EmptyHeader,
		WrongHeader: count.WrongHeader,
		Turned:      count.Turned,
		EmptyShare:  share(count.EmptyHeader, count.Images),
		WrongShare:  share(count.WrongHeader, count.Tagged),
		TurnedShare: share(count.Turned, count.Tagged),
	}
	if month, err := time.Parse(storedMonthLayout, count.Month); err == nil {
		out.Month = month.Format(isoMonthLayout)
	}
	return out
}
