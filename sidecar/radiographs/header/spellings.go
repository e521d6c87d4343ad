package header

import (
	"strings"
	"unicode"

	"example.com/akin/features/irma"
)

// words cuts a value into upper-case words, so that "C-Spine", "C_SPINE" and "c spine" read alike.
func words(value string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToUpper(value), isSeparator)
}

var sideWords = map[string]irma.Side{
	"L": irma.Left, "LT": irma.Left, "LEFT": irma.Left,
	"R": irma.Right, "RT": irma.Right, "RIGHT": irma.Right,
	"B": irma.NoSide, "BOTH": irma.NoSide, "BILAT": irma.NoSide, "BILATERAL": irma.NoSide,
}

// bodyPartSpellings maps what sites write to DICOM's defined terms. Plurals in S and a closing JOINT need no entry.
var bodyPartSpellings = byVariant(map[string]string{
	"ABDOMEN":   "ABD ABDO KUB",
	"ACJOINT":   "ACJ ACROMIOCLAVICULAR",
	"CALCANEUS": "HEEL CALCANEUM OSCALCIS",
	"CHEST":     "CXR PORTCHEST PORTABLECHEST LUNG", // The lungs are what a plain chest film is for.
	"CSPINE":    "CERVICAL CERVICALSPINE SPINECERVICAL",
	"CTSPINE":   "CERVICOTHORACICSPINE",
	"FACE":      "FACIAL FACIALBONE",
	"FOOT":      "FEET FOREFOOT",
	"LOWERLEG":  "LEG TIBFIB CALF SHIN",
	"LOWERLIMB": "LOWEXM LOWEREXTREMITY",
	"LSPINE":    "LUMBAR LUMBARSPINE SPINELUMBAR",
	"LSSPINE":   "LUMBOSACRAL LUMBOSACRALSPINE",
	"NOSE":      "NASAL NASALBONE",
	"SCJOINT":   "SCJ STERNOCLAVICULAR",
	"SIJOINT":   "SIJ SACROILIAC",
	"SINUS":     "SINUSES PARANASALSINUS PARANASALSINUSES PNS",
	"SKULL":     "CRANIUM",
	"SSPINE":    "SACRUM SACRALSPINE",
	"THIGH":     "UPPERLEG",
	"TLSPINE":   "THORACOLUMBAR THORACOLUMBARSPINE",
	"TMJ":       "TEMPOROMANDIBULAR",
	"TSPINE":    "THORACICSPINE SPINETHORACIC DORSALSPINE DSPINE",
	"UPPERLIMB": "ARM UPEXM UPPEREXTREMITY",
	"WHOLEBODY": "ENTIREBODY",
	"SPINE":     "WHOLESPINE FULLSPINE",
})

// viewSpellings does the same for ViewPosition.
var viewSpellings = byVariant(map[string]string{
	"AP":      "ANTEROPOSTERIOR APSUPINE APERECT APUPRIGHT APPORTABLE APAXIAL",
	"PA":      "POSTEROANTERIOR PAERECT PAUPRIGHT",
	"LATERAL": "LAT XTABLELATERAL",
	"LL":      "LEFTLATERAL LEFTLAT LLAT",
	"RL":      "RIGHTLATERAL RIGHTLAT RLAT",
	"ML":      "MEDIOLATERAL",
	"LM":      "LATEROMEDIAL",
	"CC":      "CRANIOCAUDAL",
	"OBLIQUE": "OBL",
	"WATERS":  "OM OCCIPITOMENTAL",
})

// byVariant inverts a table of terms and their variants, so that each variant maps to its term.
func byVariant(variants map[string]string) map[string]string {
	terms := map[string]string{}
	for term, list := range variants {
		for variant := range strings.FieldsSeq(list) {
			terms[variant] = term
		}
	}
	return terms
}

// bodyPartTerm returns the defined term that a value means, or "", and the sides that it names, as "KNEE LT" does.
func bodyPartTerm(value string) (term string, sides []irma.Side) {
	// The whole value comes first, since the L of "L SPINE" is no side.
	all := words(value)
	term = definedBodyPart(strings.Join(all, ""))
	if term != "" {
		return term, nil
	}
	var rest string
	for _, word := range all {
		if side, ok := sideWords[word]; ok {
			sides = append(sides, side)
		} else {
			rest += word
		}
	}
	term = definedBodyPart(rest)
	// In a value that is not understood, or that names the spine, an L or an R need not be a side.
	if term == "" || strings.HasSuffix(term, "SPINE") {
		return term, nil
	}
	return term, sides
}

// definedBodyPart returns the defined term of which a word is a spelling, or "".
func definedBodyPart(word string) string {
	singular := strings.TrimSuffix(word, "S")
	for _, form := range []string{word, singular, strings.TrimSuffix(singular, "JOINT")} {
		if term, ok := bodyPartSpellings[form]; ok {
			return term
		}
		if !irma.FromBodyPart(form, irma.NoSide).IsUnknown() {
			return form
		}
	}
	return ""
}

// fromBodyPart returns the anatomy that a value of BodyPartExamined implies, however it is spelled.
func fromBodyPart(value string, side irma.Side) irma.Code {
	term, _ := bodyPartTerm(value)
	return irma.FromBodyPart(term, side)
}

// fromViewPosition returns the direction that a value of ViewPosition implies, however it is spelled.
func fromViewPosition(value string) irma.Code {
	word := strings.Join(words(value), "")
	if term, ok := viewSpellings[word]; ok {
		word = term
	}
	return irma.FromViewPosition(word)
}
