package api

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// dicomDateLayout is how DICOM writes a date.
const dicomDateLayout = "20060102"

// NoValue is what a filter takes for the images in which an attribute is empty.
const NoValue = "(none)"

// Filters are the parameters that narrow a list, a search or an export.
type Filters struct {
	Text    string `query:"q" maxLength:"256" doc:"A patient ID, an accession number, a study's UID, the tag in words or a name; the first of these that finds anything counts"`
	Patient string `query:"patient" maxLength:"256" doc:"A patient ID, exactly, under any issuer"`
	Name    string `query:"name" maxLength:"256" doc:"The start of one or more words of the patient's name, in any case and order, with or without accents. Needs the grant names."`
	Study   string `query:"study" doc:"A Study Instance UID"`

	Collection string `query:"collection" doc:"The name of a collection, exactly"`

	Code          string `query:"code" doc:"An IRMA prefix, such as 1121-12 or *-*-5"`
	Shows         string `query:"shows" doc:"The tag in words, such as chest or left knee lateral"`
	MinConfidence string `query:"min_confidence" doc:"The least confidence of the tag, from 0 to 1. A correction counts as 1."`
	MaxConfidence string `query:"max_confidence" doc:"The greatest confidence of the tag"`
	Age           string `query:"age" doc:"The age at the study in years, such as 54, 40-60, 65- or 0-17. An unknown age never passes."`
	From          string `query:"from" doc:"The earliest study date, YYYY-MM-DD or YYYYMMDD. It leaves out studies without a date."`
	To            string `query:"to" doc:"The latest study date. It leaves out studies without a date."`
	Undated       bool   `query:"undated" doc:"Only the studies that have no date"`

	Flaw      string `query:"flaw" enum:"empty_header,wrong_header,turned" doc:"Only the radiographs that have this flaw"`
	Confusion string `query:"confusion" doc:"Only the radiographs with this error of the header, as GET /quality names it"`

	Finding []string `query:"finding" maxItems:"16" doc:"Terms on findings, which must all hold: grade has a value, grade=2, side=left|right, grade>=2, size<=2.5"`

	Says string `query:"says" maxLength:"256" doc:"Words that the radiologist's report must all mention, and not negate. Needs the grant report_text."`

	// Each of the [record.HeaderAttributes] has a parameter of its name. A slice takes values separated by commas.
	Modality  []string `query:"modality" maxItems:"32" doc:"One or more modalities"`
	Station   string   `query:"station" doc:"A StationName, exactly, or (none)"`
	Sex       []string `query:"sex" maxItems:"32" doc:"One or more of F, M, O and (none)"`
	Accession string   `query:"accession" doc:"An accession number, exactly"`
}

// flawsByName has the values of the parameter flaw.
var flawsByName = map[string]record.Flaws{
	"empty_header": record.EmptyHeader,
	"wrong_header": record.WrongHeader,
	"turned":       record.Turned,
}

// valuesOf returns the values of the query parameter that has a name.
func (in Filters) valuesOf(parameter string) []string {
	fields := reflect.ValueOf(in)
	for n := range fields.NumField() {
		field := fields.Field(n)
		if fields.Type().Field(n).Tag.Get("query") != parameter || field.IsZero() {
			continue
		}
		if values, isList := field.Interface().([]string); isList {
			return values
		}
		return []string{field.String()}
	}
	return nil
}

// parseFilter returns the filter that the caller asks for, within what the caller may see.
// An empty list of archives stands for all of them, and so does an empty kind.
func (c *call) parseFilter(in Filters, archives []string, kind anyKind) (record.Filter, error) {
	filter, _, err := c.parseFilterAndText(in, archives, kind)
	return filter, err
}

// parseFilterAndText is [call.parseFilter], and also returns the readings of the parameter q.
func (c *call) parseFilterAndText(in Filters, archives []string, kind anyKind) (record.Filter, []Reading, error) {
	if in.Name != "" && !c.Has(access.Names) {
		return record.Filter{}, nil, missingGrant(access.Names)
	}
	scope := record.Filter{Kinds: onlyOrAll(record.Kind(kind))}
	if len(archives) > 0 {
		scope.Archives = slices.Clone(archives)
	}
	scope = c.Narrow(scope)

	in, readings, err := c.readText(in, scope)
	if err != nil {
		return record.Filter{}, nil, err
	}
	filter, err := c.parseWithin(in, scope)
	if err != nil {
		return record.Filter{}, nil, err
	}
	if err := c.checkFindingTypes(c.web.Request().Context(), filter); err != nil {
		return record.Filter{}, nil, err
	}
	filter.Says, err = c.parseSays(in.Says)
	if err != nil {
		return record.Filter{}, nil, err
	}
	c.auditLookup(filter)
	filter.Findings, err = c.Cervigrams.WithOtherSpellings(c.web.Request().Context(), filter.Findings)
	if err != nil {
		return record.Filter{}, nil, err
	}
	// A text that was read otherwise might have been the ID of a patient whose images are not filled yet.
	if filter.NeedsFilling() || in.Text != "" {
		err = c.warnIfUnfilled(filter)
	}
	return filter, readings, err
}

// parseWithin returns the filter of all parameters but q, with the kinds and the archives of a scope.
func (c *call) parseWithin(in Filters, scope record.Filter) (record.Filter, error) {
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
	filter.Kinds = scope.Kinds
	filter.Archives = scope.Archives
	return filter, nil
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

	if in.Name != "" {
		filter.Name = record.ParseNameQuery(in.Name)
		if filter.Name == nil {
			return filter, problemf(http.StatusBadRequest, "name: it has no letter or digit")
		}
	}
	if in.Collection != "" {
		filter.Collection, err = parseCollection(in.Collection)
		if err != nil {
			return filter, err
		}
	}
	filter.PatientID = parseIdentifier(in.Patient)
	filter.StudyUID = parseIdentifier(in.Study)
	filter.Header = in.parseHeaderValues()

	filter.Findings, err = parseFindingTerms(in.Finding)
	if err != nil {
		return filter, err
	}
	filter.Age, err = parseAges(in.Age)
	if err != nil {
		return filter, err
	}
	filter.Confidence, err = parseConfidences(in.MinConfidence, in.MaxConfidence)
	if err != nil {
		return filter, err
	}
	filter.Flaws = flawsByName[in.Flaw]
	filter.Confusion = record.Confusion(in.Confusion)

	filter.Undated = in.Undated
	if in.Undated && (in.From != "" || in.To != "") {
		return filter, problemf(http.StatusBadRequest, "undated cannot be given with from or to")
	}
	filter.From, filter.To, err = parseDateRange(in.From, in.To)
	return filter, err
}

// parseIdentifier drops the spaces round an ID. One that is only spaces stays, so that it matches nothing and not all.
func parseIdentifier(typed string) string { return cmp.Or(strings.TrimSpace(typed), typed) }

// parseHeaderValues returns the accepted values of the [record.HeaderAttributes].
func (in Filters) parseHeaderValues() map[string][]string {
	accepted := map[string][]string{}
	for _, attribute := range record.HeaderAttributes {
		for _, typed := range in.valuesOf(attribute.Name) {
			value := cmp.Or(attribute.Normalise(typed), typed)
			if typed == NoValue && !attribute.Identifying {
				value = ""
			}
			accepted[attribute.Name] = append(accepted[attribute.Name], value)
		}
	}
	return accepted
}

// parseAges reads the parameter age, which is a number of years or a range whose ends may be left open.
func parseAges(text string) (*record.Range[int], error) {
	if text == "" {
		return nil, nil
	}
	first, last, isRange := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	if !isRange {
		last = first
	}
	youngest, firstErr := strconv.ParseUint(cmp.Or(first, "0"), 10, 8)
	oldest, lastErr := strconv.ParseUint(cmp.Or(last, strconv.Itoa(math.MaxUint8)), 10, 8)
	hasNoNumber := first == "" && last == ""
	if firstErr != nil || lastErr != nil || hasNoNumber || youngest > oldest {
		return nil, problemf(http.StatusBadRequest, "age: %.20q is not an age in years such as 54, 40-60 or 65-", text)
	}
	return &record.Range[int]{Min: int(youngest), Max: int(oldest)}, nil
}

// parseConfidences reads the parameters min_confidence and max_confidence. Either may be empty.
func parseConfidences(least, greatest string) (*record.Range[float64], error) {
	if least == "" && greatest == "" {
		return nil, nil
	}
	low, err := parseShare("min_confidence", cmp.Or(least, "0"))
	if err != nil {
		return nil, err
	}
	high, err := parseShare("max_confidence", cmp.Or(greatest, "1"))
	if err != nil {
		return nil, err
	}
	if low > high {
		return nil, problemf(http.StatusBadRequest, "min_confidence is above max_confidence")
	}
	return &record.Range[float64]{Min: low, Max: high}, nil
}

func parseShare(parameter, text string) (float64, error) {
	share, err := strconv.ParseFloat(text, 64)
	inRange := 0 <= share && share <= 1
	if err != nil || !inRange {
		return 0, problemf(http.StatusBadRequest, "%s: %.20q is not a number from 0 to 1, such as 0.9", parameter, text)
	}
	return share, nil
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
