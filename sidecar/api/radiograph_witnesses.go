package api

import (
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// Witness is what the pixels, one attribute of the header or a person said about an image.
type Witness struct {
	Name      string   `json:"name" doc:"pixels, teaching, correction, or a DICOM keyword"`
	Text      string   `json:"text,omitempty" doc:"The attribute's value, or the person's name"`
	Codes     []string `json:"codes,omitempty" doc:"What it names. Codes that state the same axis are alternatives"`
	Meaning   string   `json:"meaning" doc:"The codes in words; empty if it names nothing that Akin understands"`
	Learnt    bool     `json:"learnt,omitempty" doc:"The site's other images have shown what the text means"`
	Overruled bool     `json:"overruled,omitempty" doc:"The tag has another body part or view"`
}

// presentWitnesses returns the pixels first, then the attributes of the header, and then people.
func presentWitnesses(i *record.Instance, hierarchy *irma.Hierarchy) (out []Witness) {
	tag, _ := i.Tag()
	add := func(said record.Witness) {
		w := Witness{Name: said.Attribute, Text: said.Text, Learnt: said.Learnt}
		var meanings []string
		for _, code := range said.Codes {
			w.Codes = append(w.Codes, code.String())
			meanings = append(meanings, hierarchy.Describe(code))
		}
		w.Meaning = strings.Join(meanings, ", ")
		w.Overruled = rulesOut(tag, irma.Anatomy, said.Codes) || rulesOut(tag, irma.Direction, said.Codes)
		out = append(out, w)
	}

	if i.Tagging != nil {
		add(record.Witness{Attribute: "pixels", Codes: []irma.Code{i.Tagging.PixelCode}})
		for _, said := range i.Tagging.Witnesses {
			add(said)
		}
	}
	if i.Taught != nil {
		add(record.Witness{Attribute: "teaching", Text: i.Taught.By, Codes: []irma.Code{i.Taught.Code}})
	}
	if i.Correction != nil {
		add(record.Witness{Attribute: "correction", Text: i.Correction.By, Codes: []irma.Code{i.Correction.Code}})
	}
	return out
}

// rulesOut tells that some of the codes state an axis, and that the tag fits none of those.
func rulesOut(tag irma.Code, axis irma.Axis, codes []irma.Code) bool {
	states := func(code irma.Code) bool { return code.Stated(axis) != "" }
	fits := func(code irma.Code) bool { return states(code) && irma.Compatible(axis, code, tag) }
	return slices.ContainsFunc(codes, states) && !slices.ContainsFunc(codes, fits)
}
