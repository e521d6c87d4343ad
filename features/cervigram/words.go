package cervigram

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MaxWordsBytes is the longest text that ParseWords reads.
const MaxWordsBytes = 256

// A Phrase is one lesion as words describe it.
type Phrase struct {
	// Type is empty if any will do.
	Type RegionType `json:"type,omitempty"`
	// Start and Span give an arc, in turns clockwise from 12 o'clock. A span of 1
	// asks for a ring round the os, and one of 0 for any place.
	Start float64 `json:"start"`
	Span  float64 `json:"span"`
}

// ParseWords reads an English description of one or more lesions. Each is a
// region type, a place, or both:
//
//	acetowhite at 2 o'clock       half an hour either way; also "2:30"
//	from 11 to 1 o'clock          always clockwise; also "11-1", "between 11 and 1"
//	right upper quadrant          the patient's right; also "RUQ", "quadrant 4"
//	anterior lip, left side       a half
//	circumferential               also "ring", "around the os"
//	blood at 6 and polyp at 12    a type carries on to later places: "mosaic at 2 and 7"
//
// A word that it does not know is an ErrQuery, and is never skipped.
func ParseWords(text string) ([]Phrase, error) {
	if len(text) > MaxWordsBytes {
		return nil, badQuery("the words have %d bytes; the limit is %d", len(text), MaxWordsBytes)
	}
	var phrases []Phrase
	var inherited RegionType
	for _, clause := range clauseBreak.Split(normaliseWords(text), -1) {
		p, err := parseClause(strings.Fields(clause))
		if err != nil {
			return nil, err
		}
		if p == (Phrase{}) {
			continue
		}
		if p.Type == "" {
			p.Type = inherited
		}
		phrases, inherited = append(phrases, p), p.Type
	}
	if len(phrases) == 0 {
		return nil, badWords("%q names no region type and no place", text)
	}
	return phrases, nil
}

func badWords(format string, args ...any) error {
	return badQuery(format+`; try "acetowhite at 2 o'clock", "from 11 to 1 o'clock" or "right upper quadrant"`, args...)
}

var (
	clauseBreak = regexp.MustCompile(`[,;&]|\band\b`)
	clockTime   = regexp.MustCompile(`^(\d{1,2})(?::([0-5]\d))?$`)

	fillers = strings.Fields(`a an the at in on of from near about around position positions lesion lesions region regions
		area areas epithelium tissue cervix patient's patient’s lip half side`)
	hourNames  = strings.Fields("one two three four five six seven eight nine ten eleven twelve")
	knownTypes = []RegionType{Acetowhite, Columnar, Squamous, Metaplasia, Mosaic, Punctation, Vessels, Blood, Mucus, Polyp, Cyst}
	// sides point to the middle of each half, in the landmark's coordinates.
	sides = map[string]Point{"upper": {1, 0}, "lower": {-1, 0}, "left": {0, 1}, "right": {0, -1}}
)

type rewrite struct {
	from *regexp.Regexp
	to   string
}

// rewrites reduce the many ways to say a thing to one, in order.
var rewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{regexp.MustCompile("o\\s*['’‘`´]?\\s*-?clock|[.?!]\\s*$"), " "},
		{regexp.MustCompile(`\bbetween\s+(\S+)\s+and\b`), "$1 to"},
		{regexp.MustCompile(`(\d)\s*[-–—]\s*(\d)`), "$1 to $2"},
		{regexp.MustCompile(`(\pL|\d)[-_](\pL|\s|$)`), "$1 $2"},
		{regexp.MustCompile(`\b(through|until|till)\b`), "to"},
		{regexp.MustCompile(`\b(a?round|surrounding|encircling)\s+(the\s+)?os\b|\bring\b`), "circumferential"},
		{regexp.MustCompile(`\b(anterior|superior|top)\b`), "upper"},
		{regexp.MustCompile(`\b(posterior|inferior|bottom)\b`), "lower"},
		{regexp.MustCompile(`\b(quadrant\s+|q)1\b|\bluq\b|\bfirst quadrant`), "left upper"},
		{regexp.MustCompile(`\b(quadrant\s+|q)2\b|\bllq\b|\bsecond quadrant`), "left lower"},
		{regexp.MustCompile(`\b(quadrant\s+|q)3\b|\brlq\b|\bthird quadrant`), "right lower"},
		{regexp.MustCompile(`\b(quadrant\s+|q)4\b|\bruq\b|\bfourth quadrant`), "right upper"},
	}
})

func normaliseWords(text string) string {
	text = strings.ToLower(text)
	for _, r := range rewrites() {
		text = r.from.ReplaceAllString(text, r.to)
	}
	return text
}

// parseClause takes out the region type and the fillers, and reads the rest as a place.
func parseClause(words []string) (Phrase, error) {
	var kind RegionType
	var place []string
	for len(words) > 0 {
		t, n := leadingType(words)
		switch {
		case n > 0 && kind != "":
			return Phrase{}, badWords(`%s and %s need an "and" between them`, kind, t)
		case n > 0:
			kind = t
		case !slices.Contains(fillers, words[0]):
			place = append(place, words[0])
		}
		words = words[max(n, 1):]
	}
	p, err := parsePlace(place)
	p.Type = kind
	return p, err
}

// leadingType returns the region type that words begin with, and how many of them name it.
func leadingType(words []string) (RegionType, int) {
	for n := min(2, len(words)); n > 0; n-- {
		name := strings.Join(words[:n], " ")
		for _, form := range []string{name, strings.TrimSuffix(name, "s")} {
			if t := RegionType(form).Canonical(); slices.Contains(knownTypes, t) {
				return t, n
			}
		}
	}
	return "", 0
}

func parsePlace(words []string) (Phrase, error) {
	var shape string // a letter for each word
	var hours []float64
	var towards Point
	for _, word := range words {
		side, isSide := sides[word]
		switch hour, isHour := parseHour(word); {
		case isHour && (hour < 1 || hour >= 13):
			return Phrase{}, badWords("%s is not on the clock face, which runs from 1 to 12", word)
		case isHour:
			shape, hours = shape+"H", append(hours, hour/12)
		case isSide:
			shape, towards = shape+"S", towards.plus(side)
		case word == "to" || word == "circumferential" || word == "quadrant":
			shape += word[:1]
		default:
			return Phrase{}, badWords("cannot read the word %q", word)
		}
	}
	centred := func(middle, span float64) Phrase { return Phrase{Start: wrap(middle - span/2), Span: span} }
	switch {
	case shape == "":
		return Phrase{}, nil
	case shape == "c" || shape == "HtH" && hours[0] == hours[1]:
		return Phrase{Span: 1}, nil
	case shape == "H":
		return centred(hours[0], 1.0/12), nil
	case shape == "HtH":
		return Phrase{Start: wrap(hours[0]), Span: wrap(hours[1] - hours[0])}, nil
	case shape == "S":
		return centred(turns(towards), 0.5), nil
	case (shape == "SS" || shape == "SSq") && towards.X != 0 && towards.Y != 0:
		return centred(turns(towards), 0.25), nil
	}
	return Phrase{}, badWords("%q is not one place", strings.Join(words, " "))
}

func parseHour(word string) (float64, bool) {
	if i := slices.Index(hourNames, word); i >= 0 {
		return float64(i + 1), true
	}
	parts := clockTime.FindStringSubmatch(word)
	if parts == nil {
		return 0, false
	}
	// The pattern lets only digits through, and absent minutes read as 0.
	hour, _ := strconv.Atoi(parts[1])
	minutes, _ := strconv.Atoi(parts[2])
	return float64(hour) + float64(minutes)/60, true
}

// polar returns the angular values of an even sector over the phrase's arc.
func (p Phrase) polar() polar {
	if p.Span == 0 {
		return polar{}
	}
	mean := direction(p.Start + p.Span/2).times(math.Sin(math.Pi*p.Span) / (math.Pi * p.Span))
	return polar{x: float32(mean.X), y: float32(mean.Y), start: float32(p.Start), angleRange: float32(p.Span)}
}

// phraseDistance compares mean resultant vectors, and so both direction and
// spread. A region that does not reach into the arc is not a result at all.
func (t *target) phraseDistance(e *entry) float32 {
	if t.phrase.Type != "" && t.kind != e.kind {
		return unrelated
	}
	if t.angleRange == 0 {
		return 0
	}
	const touch = 1e-4 // arcs that only meet end to end do not overlap
	ahead := e.start - t.start
	if ahead < 0 {
		ahead++
	}
	overlaps := ahead < t.angleRange-touch || ahead+e.angleRange > 1+touch
	if !overlaps || t.angleRange == 1 && e.angleRange < ringRange {
		return unrelated
	}
	return sqrt(square(t.x-e.x)+square(t.y-e.y)) / 2
}
