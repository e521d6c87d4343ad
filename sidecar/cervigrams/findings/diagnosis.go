package findings

import "strings"

// diagnoses is a set of histological diagnoses, with one bit for each.
type diagnoses uint32

// These are the single diagnoses.
const (
	normal diagnoses = 1 << iota
	cervicitis
	metaplasia
	polyp
	atrophy
	cin1
	cin2
	cin3
	adenocarcinomaInSitu
	microinvasive
	franklyInvasive
	adenocarcinoma
	otherCancer
	vain1
	vain2
	vain3
)

// These are the terms that stand for several diagnoses. LSIL and HSIL are the two tiers of the Lower Anogenital
// Squamous Terminology, LAST (Darragh and others, 2012).
const (
	benign         = normal | cervicitis | metaplasia | polyp | atrophy
	lsil           = cin1
	hsil           = cin2 | cin3
	anyCIN         = lsil | hsil
	anyVaIN        = vain1 | vain2 | vain3
	squamousCancer = microinvasive | franklyInvasive
	cancer         = squamousCancer | adenocarcinoma | otherCancer
)

// These scales give the order of severity, mildest first. Adenocarcinoma in situ ranks with CIN3.
var (
	cervicalScale = []diagnoses{benign, cin1, cin2, cin3 | adenocarcinomaInSitu, cancer}
	vaginalScale  = []diagnoses{vain1, vain2, vain3}
)

// histologyTerms has the meaning of each term, in lower case and with spaces for hyphens.
var histologyTerms = indexTerms(map[diagnoses]string{
	normal:     "normal, negative, neg, nilm, within normal limits",
	benign:     "benign",
	cervicitis: "cervicitis, chronic cervicitis, acute cervicitis, inflammation",
	metaplasia: "metaplasia, squamous metaplasia",
	polyp:      "polyp, endocervical polyp",
	atrophy:    "atrophy",
	cin1:       "cin1, lsil, lgsil, mild dysplasia, koilocytosis, condyloma, hpv changes",
	cin2:       "cin2, moderate dysplasia",
	cin3: "cin3, severe dysplasia, cis, carcinoma in situ, in situ carcinoma, scc in situ, " +
		"squamous carcinoma in situ, squamous cell carcinoma in situ",
	hsil:                 "hsil, hgsil",
	anyCIN:               "cin, sil, dysplasia",
	adenocarcinomaInSitu: "ais, adenocarcinoma in situ, in situ adenocarcinoma, high grade cgin, hg cgin",
	microinvasive:        "siscca, microinvasion, microinvasive, microinvasive carcinoma, microinvasive scc",
	squamousCancer:       "scc, squamous carcinoma, squamous cell carcinoma, squamous cell cancer",
	adenocarcinoma:       "adenocarcinoma, adc",
	otherCancer:          "adenosquamous carcinoma, neuroendocrine carcinoma, small cell carcinoma",
	cancer:               "cancer, carcinoma, invasion, malignant, malignancy",
	vain1:                "vain1",
	vain2:                "vain2",
	vain3:                "vain3",
	anyVaIN:              "vain",
})

// longestTerm is the most words that one of the [histologyTerms] has.
const longestTerm = 5

// indexTerms turns lists of synonyms into a map from each synonym to its meaning.
func indexTerms(synonyms map[diagnoses]string) map[string]diagnoses {
	terms := map[string]diagnoses{}
	for meaning, list := range synonyms {
		for term := range strings.SplitSeq(list, ", ") {
			terms[term] = meaning
		}
	}
	return terms
}

// within tells whether each of the diagnoses is among others.
func (d diagnoses) within(others diagnoses) bool { return d&^others == 0 }

// steps returns the scale that the diagnoses are on, and the first and the last of its steps that they reach.
func (d diagnoses) steps() (scale []diagnoses, first, last int) {
	scale = cervicalScale
	if d.within(anyVaIN) {
		scale = vaginalScale
	}
	first = len(scale)
	for step, onStep := range scale {
		if d&onStep != 0 {
			first = min(first, step)
			last = step
		}
	}
	return scale, first, last
}

// bounded returns the diagnoses that a comparison with d names, as "CIN2 or worse" does. There may be none.
func (d diagnoses) bounded(by comparison) diagnoses {
	if by == exactly {
		return d
	}
	scale, first, last := d.steps()
	first, last = by.apply(first, last, len(scale)-1)
	return union(scale[first : last+1])
}

// stepsTo returns the steps of the scale that lie between d and a worse diagnosis, without the ends.
func (d diagnoses) stepsTo(worse diagnoses) []diagnoses {
	scale, _, from := d.steps()
	_, to, _ := worse.steps()
	sameScale := d.within(anyVaIN) == worse.within(anyVaIN)
	if !sameScale || to <= from {
		return nil
	}
	return scale[from+1 : to]
}

func union(sets []diagnoses) (all diagnoses) {
	for _, set := range sets {
		all |= set
	}
	return all
}
