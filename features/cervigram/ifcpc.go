package cervigram

import "slices"

// ifcpcTypes are the findings of the IFCPC's 2011 terminology (Bornstein and others, 2012) that can be outlined and
// have no constant of their own. Each is listed with its other names.
var ifcpcTypes = map[RegionType][]RegionType{
	"atrophy":               {"atrophic", "atrophic_epithelium"},
	"crypt_openings":        {"crypt_opening", "gland_opening", "gland_openings"},
	"deciduosis":            nil,
	"cuffed_crypt_openings": {"cuffed_crypt_opening", "cuffed_gland_opening", "cuffed_gland_openings"},
	"inner_border_sign":     {"inner_border"},
	"ridge_sign":            nil,
	"leukoplakia":           {"leucoplakia", "keratosis", "hyperkeratosis"},
	"erosion":               {"erosions"},
	"iodine_negative":       {"lugol_negative", "non_stained", "unstained"},
	"fragile_vessels":       nil,
	"irregular_surface":     nil,
	"exophytic_lesion":      {"exophytic"},
	"necrosis":              nil,
	"ulceration":            {"ulcer", "ulcers"},
	"tumour":                {"tumor", "gross_neoplasm"},
	"condyloma":             {"condylomas", "condylomata"},
	"inflammation":          nil,
	"stenosis":              nil,
	"endometriosis":         nil,
}

// searched returns the name under which a type is searched for, and tells whether words know it. That name merges more
// synonyms than Canonical does, whose spelling is stored and reported, and so cannot change.
func (t RegionType) searched() (name RegionType, known bool) {
	t = t.Canonical()
	for usual, others := range ifcpcTypes {
		if t == usual || slices.Contains(others, t) {
			return usual, true
		}
	}
	return t, slices.Contains(knownTypes, t)
}
