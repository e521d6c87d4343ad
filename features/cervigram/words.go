package cervigram

import (
	"cmp"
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
	keepWhole := func(clause string) (string, grade) { return clause, ungraded }
	parsed, err := parsePhrases(text, keepWhole)
	var phrases []Phrase
	for _, p := range parsed {
		phrases = append(phrases, p.Phrase)
	}
	return phrases, err
}

// parsePhrases reads a phrase from each clause of a text, once takeGrade has taken any grade out of the clause.
func parsePhrases(text string, takeGrade func(clause string) (rest string, found grade)) ([]gradedPhrase, error) {
	if len(text) > MaxWordsBytes {
		return nil, badQuery("the words have %d bytes; the limit is %d", len(text), MaxWordsBytes)
	}
	var phrases []gradedPhrase
	var previous gradedPhrase
	for _, clause := range clauseBreak.Split(normaliseWords(text), -1) {
		rest, g := takeGrade(clause)
		p, err := parseClause(strings.Fields(rest))
		if err != nil {
			return nil, err
		}
		if p == (Phrase{}) {
			if g != ungraded {
				return nil, badWords("%q gives a grade, but no region type and no place", strings.TrimSpace(clause))
			}
			continue
		}
		if p.Type == "" {
			// A type carries on to later places. So does its grade, unless they have their own.
			p.Type = previous.Type
			g = cmp.Or(g, previous.grade)
		}
		previous = gradedPhrase{Phrase: p, grade: g}
		phrases = append(phrases, previous)
	}
	if len(phrases) == 0 {
		return nil, badWords("%q names no region type and no place", text)
	}
	return phrases, nil
}

// badWords returns an ErrQuery that ends with examples of what can be read.
func badWords(format string, args ...any) error {
	return badQuery(format+`; try "acetowhite at 2 o'clock", "from 11 to 1 o'clock" or "right upper quadrant"`, args...)
}

var (
	clauseBreak = regexp.MustCompile(`[,;&]|\band\b`)
	clockTime   = regexp.MustCompile(`^(\d{1,2})(?::([0-5]\d))?$`)

	// fillers are the words that say nothing about a type or a place.
	fillers = strings.Fields(`a an the at in on of from near about around position positions lesion lesions region regions
		area areas epithelium tissue cervix patient's patient’s lip half side`)
	hourNames  = strings.Fields("one two three four five six seven eight nine ten eleven twelve")
	knownTypes = []RegionType{
		Acetowhite, Columnar, Squamous, Metaplasia, Mosaic, Punctation, Vessels, Blood, Mucus, Polyp, Cyst,
	}
	// sides point to the middle of each half, in the landmark's coordinates.
	sides = map[string]Point{"upper": {1, 0}, "lower": {-1, 0}, "left": {0, 1}, "right": {0, -1}}
)

// A rewrite replaces every match of a pattern.
type rewrite struct {
	from *regexp.Regexp
	to   string
}

// rewrites reduce the many ways to say a thing to one, in order.
var rewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		// "O'clock", however it is spelt, and a closing full stop are dropped.
		{regexp.MustCompile("o\\s*['’‘`´]?\\s*-?clock|[.?!]\\s*$"), " "},
		// "Between 11 and 1" and "11-1" become "11 to 1".
		{regexp.MustCompile(`\bbetween\s+(\S+)\s+and\b`), "$1 to"},
		{regexp.MustCompile(`(\d)\s*[-–—]\s*(\d)`), "$1 to $2"},
		// A hyphen or underscore that follows a word becomes a space, as in "upper-right".
		{regexp.MustCompile(`(\pL|\d)[-_](\pL|\s|$)`), "$1 $2"},
		// The rest are synonyms.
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

// normaliseWords puts text in lower case, and applies the rewrites.
func normaliseWords(text string) string {
	text = strings.ToLower(text)
	for _, r := range rewrites() {
		text = r.from.ReplaceAllString(text, r.to)
	}
	return text
}

// parseClause takes out the region type and the fillers, and reads the rest as a place.
func parseClause(words []string) (Phrase, error) {
	var regionType RegionType
	var place []string
	for len(words) > 0 {
		t, typeWords := leadingType(words)
		if typeWords > 0 {
			if regionType != "" {
				return Phrase{}, badWords(`%s and %s need an "and" between them`, regionType, t)
			}
			regionType = t
			words = words[typeWords:]
			continue
		}
		if !slices.Contains(fillers, words[0]) {
			place = append(place, words[0])
		}
		words = words[1:]
	}
	p, err := parsePlace(place)
	p.Type = regionType
	return p, err
}

// leadingType returns the region type that words begin with, and how many of them name it.
func leadingType(words []string) (RegionType, int) {
	const mostTypeWords = 3
	for n := min(mostTypeWords, len(words)); n > 0; n-- {
		name := strings.Join(words[:n], " ")
		singular := strings.TrimSuffix(name, "s")
		for _, form := range []string{name, singular} {
			t, known := RegionType(form).searched()
			if known {
				return t, n
			}
		}
	}
	return "", 0
}

// parsePlace reads the words that name one place, and returns a Phrase without a type. No words mean any place.
func parsePlace(words []string) (Phrase, error) {
	// The pattern is the words with each hour replaced by HOUR, and each side by SIDE.
	var pattern []string
	// angles holds the hours, in turns.
	var angles []float64
	// towards is the sum of the sides' directions.
	var towards Point
	for _, word := range words {
		side, isSide := sides[word]
		hour, isHour := parseHour(word)
		switch {
		case isHour && (hour < 1 || hour >= 13):
			return Phrase{}, badWords("%s is not on the clock face, which runs from 1 to 12", word)
		case isHour:
			pattern = append(pattern, "HOUR")
			angles = append(angles, hour/12)
		case isSide:
			pattern = append(pattern, "SIDE")
			towards = towards.plus(side)
		case word == "to" || word == "circumferential" || word == "quadrant":
			pattern = append(pattern, word)
		default:
			return Phrase{}, badWords("cannot read the word %q", word)
		}
	}

	centred := func(middle, span float64) Phrase { return Phrase{Start: wrap(middle - span/2), Span: span} }
	switch strings.Join(pattern, " ") {
	case "":
		return Phrase{}, nil
	case "circumferential":
		return Phrase{Span: 1}, nil
	case "HOUR":
		return centred(angles[0], 1.0/12), nil
	case "HOUR to HOUR":
		if angles[0] == angles[1] {
			// From an hour to the same hour is all the way round.
			return Phrase{Span: 1}, nil
		}
		return Phrase{Start: wrap(angles[0]), Span: wrap(angles[1] - angles[0])}, nil
	case "SIDE":
		return centred(turns(towards), 0.5), nil
	case "SIDE SIDE", "SIDE SIDE quadrant":
		// One side must be upper or lower, and the other left or right.
		if towards.X != 0 && towards.Y != 0 {
			return centred(turns(towards), 0.25), nil
		}
	}
	return Phrase{}, badWords("%q is not one place", strings.Join(words, " "))
}

// parseHour reads "two", "2" or "2:30" as a number of hours, and reports whether the word has such a form.
func parseHour(word string) (float64, bool) {
	i := slices.Index(hourNames, word)
	if i >= 0 {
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
