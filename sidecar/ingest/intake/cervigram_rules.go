package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/record"
)

// Routing says which photographs are cervigrams. The zero value takes those
// whose header names the cervix or colposcopy, unless they are plainly no photograph.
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
	// AnyPixels skips every check of the pixels.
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

// A pixelCheck is what the pixels must show for an object to be a cervigram.
type pixelCheck int

const (
	// mustShowCervix is for a header that meets a rule, but does not say what the picture shows.
	mustShowCervix pixelCheck = iota
	// mustBePhotograph is for a header that names the cervix or colposcopy.
	mustBePhotograph
	// anyPixels is for a header that meets a rule with AnyPixels.
	anyPixels
)

// admits returns an error unless the header is that of a cervigram. It also tells what the pixels must show.
func (r Routing) admits(object *dicomio.Object) (pixelCheck, error) {
	if r.Off {
		return 0, errors.New("cervigrams are turned off")
	}
	description := joinedText(object.Dataset, descriptiveTags...)
	meetsRule := false
	for _, rule := range r.Rules {
		if !rule.matches(object, description) {
			continue
		}
		if rule.AnyPixels {
			return anyPixels, nil
		}
		meetsRule = true
	}
	switch {
	case namesCervix(description) && (meetsRule || !r.OnlyRules):
		return mustBePhotograph, nil
	case meetsRule:
		return mustShowCervix, nil
	}
	return 0, errors.New("the header meets no rule in [cervigrams], such as naming the cervix or colposcopy")
}

// recognitionVersion must rise when Akin comes to take photographs that it skipped before.
const recognitionVersion = 2

// Fingerprint changes whenever an object that was skipped as no cervigram may have become one: with the version of
// Akin, and with the rules.
func (r Routing) Fingerprint() string {
	return fmt.Sprintf("%d %+v", recognitionVersion, r)
}

// MayTakeRefused tells whether an object that was screened or skipped is worth another look as a cervigram.
func (r Routing) MayTakeRefused(refusal *record.Refusal) bool {
	if r.Off || refusal.Task == nil {
		return false
	}
	if strings.Contains(refusal.Cause, "; nor a cervigram: ") {
		return true
	}
	// The object may have been refused for its SOP class, which the cause then ends in.
	return slices.ContainsFunc(cameraClasses, func(class string) bool {
		return strings.HasSuffix(refusal.Cause, className(class))
	})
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
