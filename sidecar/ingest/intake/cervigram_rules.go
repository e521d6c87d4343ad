package intake

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// Routing says which photographs are cervigrams. The zero value takes those
// whose header names the cervix or colposcopy, and whose pixels look like it.
type Routing struct {
	// Off takes none, and leaves the objects that could mark them unfetched.
	Off bool `toml:"off"`
	// OnlyRules takes only the photographs that meet a rule, even if the header of another names the cervix.
	OnlyRules bool   `toml:"only_rules"`
	Rules     []Rule `toml:"rules"`
}

// Rule picks the photographs that meet all its conditions. Upper and lower case count as the same.
type Rule struct {
	Station  string `toml:"station"`
	Modality string `toml:"modality"`
	// Words occur in a description, the protocol, the body part or the device's name.
	Words string `toml:"words"`
	// AnyPixels skips the check that the pixels look like a cervix.
	AnyPixels bool `toml:"any_pixels"`
}

// Check returns the first fault of the rules.
func (r Routing) Check() error {
	for i, rule := range r.Rules {
		n := i + 1
		switch {
		case strings.TrimSpace(rule.Station+rule.Modality+rule.Words) == "":
			return fmt.Errorf("rule %d needs a station, a modality or words", n)
		case rule.Modality != "" && !slices.Contains(photographModalities, strings.ToUpper(rule.Modality)):
			return fmt.Errorf("rule %d: the modality of a photograph is one of %v, not %q",
				n, photographModalities, rule.Modality)
		case rule.AnyPixels && strings.TrimSpace(rule.Station+rule.Words) == "":
			return fmt.Errorf("rule %d: any_pixels needs a station or words, or every %s picture would become a cervigram",
				n, rule.Modality)
		}
	}
	return nil
}

// namesCervix matches the cervix or colposcopy in several languages.
// "Cervical" is left out, as it is more often said of the neck.
var namesCervix = regexp.MustCompile(
	`(?i)[ck]olpos[ck]op|[cz]ervix|cervi[ck]?ogra|cervigram|portio\b|col (de l.)?ut[eé]r|cuello uterino`)

// descriptiveTags are the attributes in which namesCervix and a rule's words are looked for.
var descriptiveTags = []tag.Tag{
	tag.BodyPartExamined,
	tag.AnatomicRegionSequence,
	tag.StudyDescription,
	tag.SeriesDescription,
	tag.ProtocolName,
	tag.ProcedureCodeSequence,
	tag.PerformedProcedureStepDescription,
	tag.ManufacturerModelName,
}

// admits returns an error unless the header is that of a cervigram. It also tells whether the pixels must agree.
func (r Routing) admits(object *dicomio.Object) (checkPixels bool, err error) {
	if r.Off {
		return false, errors.New("cervigrams are turned off")
	}
	description := joinedText(object.Dataset, descriptiveTags...)
	admitted := !r.OnlyRules && namesCervix.MatchString(description)
	checkPixels = true
	for _, rule := range r.Rules {
		if !rule.matches(object, description) {
			continue
		}
		admitted = true
		if rule.AnyPixels {
			checkPixels = false
		}
	}
	if !admitted {
		return false, errors.New("the header meets no rule in [cervigrams], such as naming the cervix or colposcopy")
	}
	return checkPixels, nil
}

func (rule Rule) matches(object *dicomio.Object, description string) bool {
	if rule.Station != "" && !strings.EqualFold(object.Text(tag.StationName), rule.Station) {
		return false
	}
	if rule.Modality != "" && !strings.EqualFold(object.Text(tag.Modality), rule.Modality) {
		return false
	}
	return strings.Contains(strings.ToLower(description), strings.ToLower(rule.Words))
}

// joinedText returns the values of some attributes as one text. For a code sequence it takes the codes' meanings.
func joinedText(ds dicomio.Dataset, tags ...tag.Tag) string {
	var values []string
	for _, t := range tags {
		values = append(values, ds.Texts(t)...)
		for _, code := range ds.Items(t) {
			values = append(values, code.Text(tag.CodeMeaning))
		}
	}
	return strings.Join(values, " / ")
}
