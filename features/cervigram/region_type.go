package cervigram

import "strings"

// A RegionType says what a region shows. Any short name is allowed; the
// constants are those that ParseWords knows, Other aside.
type RegionType string

// The region types with names of their own.
const (
	Acetowhite RegionType = "acetowhite"
	Columnar   RegionType = "columnar_epithelium"
	Squamous   RegionType = "squamous_epithelium"
	Metaplasia RegionType = "metaplasia"
	Mosaic     RegionType = "mosaic"
	Punctation RegionType = "punctation"
	Vessels    RegionType = "atypical_vessels"
	Blood      RegionType = "blood"
	Mucus      RegionType = "mucus"
	Polyp      RegionType = "polyp"
	Cyst       RegionType = "cyst"
	Other      RegionType = "other"
)

// typeSynonyms maps other spellings of a type to the usual one.
var typeSynonyms = map[RegionType]RegionType{
	"":                       Other,
	"aceto_white":            Acetowhite,
	"aceto_white_epithelium": Acetowhite,
	"acetowhite_epithelium":  Acetowhite,
	"acetowhite_lesion":      Acetowhite,
	"aw":                     Acetowhite,
	"acetowhitening":         Acetowhite,
	"columnar":               Columnar,
	"ectopy":                 Columnar,
	"ectropion":              Columnar,
	"metaplastic_squamous":   Metaplasia,
	"punctuation":            Punctation,
	"squamous":               Squamous,
	"squamous_metaplasia":    Metaplasia,
	"mosaicism":              Mosaic,
	"vessels":                Vessels,
	"bleeding":               Blood,
	"nabothian_cyst":         Cyst,
}

// Canonical returns the spelling by which types are compared: lower case, words
// joined by underscores, synonyms merged, and Other for an empty name.
func (t RegionType) Canonical() RegionType {
	spaced := strings.ReplaceAll(strings.ToLower(string(t)), "-", " ")
	t = RegionType(strings.Join(strings.Fields(spaced), "_"))
	if usual, ok := typeSynonyms[t]; ok {
		return usual
	}
	return t
}
