package intake

import (
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
)

// Routing says which photographs are cervigrams. The zero value takes those
// whose header names the cervix or colposcopy, and whose pixels look like it.
type Routing struct {
	// Off takes none, and leaves marking objects unfetched.
	Off bool `toml:"off"`
	// OnlyRules lets the header's words count for nothing.
	OnlyRules bool   `toml:"only_rules"`
	Rules     []Rule `toml:"rules"`
}

// Rule picks the photographs that meet all its conditions, whatever their case.
type Rule struct {
	Station  string `toml:"station"`
	Modality string `toml:"modality"`
	// Words occur in a description, the protocol, the body part or the device's name.
	Words string `toml:"words"`
	// AnyPixels leaves out the look at the pixels.
	AnyPixels bool `toml:"any_pixels"`
}

// Check returns the first fault of the rules.
func (r Routing) Check() error {
	for n, rule := range r.Rules {
		switch {
		case strings.TrimSpace(rule.Station+rule.Modality+rule.Words) == "":
			return fmt.Errorf("rule %d needs a station, a modality or words", n+1)
		case rule.Modality != "" && !slices.Contains(photographModalities, strings.ToUpper(rule.Modality)):
			return fmt.Errorf("rule %d: the modality of a photograph is one of %v, not %q", n+1, photographModalities, rule.Modality)
		case rule.AnyPixels && strings.TrimSpace(rule.Station+rule.Words) == "":
			return fmt.Errorf("rule %d: any_pixels needs a station or words, or every %s picture would become a cervigram", n+1, rule.Modality)
		}
	}
	return nil
}

var (
	// Secondary Capture, its true-colour form, VL Endoscopic and VL Photographic.
	photographs = []string{secondaryCapture, secondaryCapture + ".4", storage + "77.1.1", storage + "77.1.4"}
	// CP is the retired term for colposcopy.
	photographModalities = []string{"ES", "XC", "GM", "CP", "OT", "SC"}

	// "Cervical" is left out: it is more often said of the neck.
	saysCervix = regexp.MustCompile(`(?i)[ck]olpos[ck]op|[cz]ervix|cervi[ck]?ogra|cervigram|portio\b|col (de l.)?ut[eé]r|cuello uterino`)

	stageWords = map[cervigram.Stage]*regexp.Regexp{
		cervigram.Saline:      regexp.MustCompile(`(?i)saline|nacl|\bnativ|(pre|before|without|no)[ -]?aceti?`),
		cervigram.AceticAcid:  regexp.MustCompile(`(?i)ac[eé]t(ic|o|ique)|essig`),
		cervigram.GreenFilter: regexp.MustCompile(`(?i)\bgreen|gr(ü|ue)nfilter`),
		cervigram.Iodine:      regexp.MustCompile(`(?i)iodine|lugol|schiller|\bjod`),
	}
)

func joined(ds dicomio.Dataset, tags ...tag.Tag) string {
	var words []string
	for _, t := range tags {
		words = append(words, ds.Texts(t)...)
		for _, code := range ds.Items(t) {
			words = append(words, code.Text(tag.CodeMeaning))
		}
	}
	return strings.Join(words, " / ")
}

// admits returns nil if the header is that of a cervigram, and whether the pixels must agree.
func (r Routing) admits(object *dicomio.Object) (checkPixels bool, err error) {
	if r.Off {
		return false, errors.New("cervigrams are turned off")
	}
	words := joined(object.Dataset, tag.BodyPartExamined, tag.AnatomicRegionSequence, tag.StudyDescription, tag.SeriesDescription,
		tag.ProtocolName, tag.ProcedureCodeSequence, tag.PerformedProcedureStepDescription, tag.ManufacturerModelName)
	admitted, checkPixels := !r.OnlyRules && saysCervix.MatchString(words), true
	for _, rule := range r.Rules {
		is := func(t tag.Tag, wanted string) bool { return wanted == "" || strings.EqualFold(object.Text(t), wanted) }
		if is(tag.StationName, rule.Station) && is(tag.Modality, rule.Modality) && strings.Contains(strings.ToLower(words), strings.ToLower(rule.Words)) {
			admitted, checkPixels = true, checkPixels && !rule.AnyPixels
		}
	}
	if !admitted {
		return false, errors.New("the header meets no rule in [cervigrams], such as naming the cervix or colposcopy")
	}
	return checkPixels, nil
}

// isPhotograph tells whether an object has the SOP class and modality of one, and does not call itself anything else.
func isPhotograph(object *dicomio.Object) bool {
	modality := strings.ToUpper(object.Text(tag.Modality))
	return slices.Contains(photographs, Name(object.Dataset).SOPClassUID) &&
		(modality == "" || slices.Contains(photographModalities, modality)) && clerical(object) == nil
}

// stage reads what the image says of itself, and else its series. The study's description would name every stage.
func stage(ds dicomio.Dataset) cervigram.Stage {
	for _, words := range []string{joined(ds, tag.ImageComments), joined(ds, tag.SeriesDescription), joined(ds, tag.ContrastBolusAgent)} {
		var named []cervigram.Stage
		for s := cervigram.Saline; s <= cervigram.Iodine; s++ {
			if stageWords[s].MatchString(words) {
				named, words = append(named, s), stageWords[s].ReplaceAllString(words, "")
			}
		}
		if len(named) == 1 {
			return named[0]
		}
	}
	return cervigram.UnknownStage
}

// looksRight checks the pixels. Iodine and a green filter take away the pink by
// which a cervix is known, so at those stages it only asks for a picture in colour.
func (img *Image) looksRight() error {
	if (img.Stage == cervigram.Iodine || img.Stage == cervigram.GreenFilter) && colourful(img.Photograph) {
		return nil
	}
	return cervigram.CheckPhotograph(img.Photograph)
}

func photograph(picture image.Image) (*Image, error) {
	size := picture.Bounds().Size()
	return &Image{Kind: Cervigram, Rows: size.Y, Columns: size.X, Photograph: cervigram.WorkingCopy(picture)}, nil
}

// route decodes an object for which [Route] gave a reason why it is no radiograph.
func (r Routing) route(object *dicomio.Object, notRadiograph error) (*Image, error) {
	if !isPhotograph(object) {
		return nil, notRadiograph
	}
	checkPixels, err := r.admits(object)
	if err != nil {
		return nil, norCervigram(notRadiograph, err)
	}
	img, err := fromDICOM(object, toCervigram)
	if err != nil || !checkPixels {
		return img, err
	}
	if err := img.looksRight(); err != nil {
		return nil, norCervigram(notRadiograph, err)
	}
	return img, nil
}

func norCervigram(notRadiograph, cause error) error {
	return fmt.Errorf("%w; nor a cervigram: %w", notRadiograph, cause)
}

// Claim is what a person says of a file.
type Claim int

const (
	// Unsaid leaves it to the header. A picture without one can then only be a radiograph.
	Unsaid Claim = iota
	// Guess also lets the pixels alone make it a cervigram, for a file that will not be kept.
	Guess
	// IsCervigram overrules the rules and the pixels, but not a header that says what else it is.
	IsCervigram
)

// FromUser decodes a file that a person hands over, as a radiograph or a cervigram.
func (r Routing) FromUser(data []byte, claim Claim) (*Image, error) {
	if claim == IsCervigram {
		return asCervigram(data)
	}
	img, err := FromUser(data)
	if _, skipped := errors.AsType[Skip](err); !skipped {
		return img, err
	}
	if routed, err := r.FromArchive(data); err == nil {
		return routed, nil
	}
	if img, unfit := asCervigram(data); unfit == nil {
		if claim == Guess && img.looksRight() == nil {
			return img, nil
		}
		return nil, fmt.Errorf("%w; if it is a cervigram, say so with --cervigram or kind=cervigram", err)
	}
	return nil, err
}

func asCervigram(data []byte) (*Image, error) {
	object, err := dicomio.Parse(data)
	switch {
	case errors.Is(err, dicomio.ErrNotDICOM):
		return fromPicture(data, toCervigram)
	case err != nil:
		return nil, err
	case !isPhotograph(object):
		return nil, fmt.Errorf("not a cervigram: the header is not that of a photograph (%s, modality %.16q)",
			className(Name(object.Dataset).SOPClassUID), object.Text(tag.Modality))
	}
	return fromDICOM(object, toCervigram)
}
