package header

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/record"
)

// Witness is what one attribute of a header says about the image.
type Witness struct {
	// Attribute is the DICOM keyword.
	Attribute string
	// Text is the value as the device wrote it. For a code sequence it has the meaning of each item.
	Text string
	// Anatomy has the body parts that the attribute names, without their side. Several are alternatives.
	// Each code states only this axis, and only as far as the words do.
	Anatomy []irma.Code
	// Views does the same for the direction.
	Views []irma.Code
	// Side is irma.NoSide if the attribute names no side, or both.
	Side irma.Side
	// Unknown has the words, numbers and codes that the vocabulary does not know, normalised and without stop words.
	Unknown []string
	// WholeExam is set if the attribute describes the examination, whose other images may be the ones that it names.
	WholeExam bool
}

// Witnesses returns one witness for each attribute that can say what an image shows, and is not empty.
// Where one of the site's rules matches an attribute, the rule's body part and view replace those of its words.
func (l *Labeller) Witnesses(h record.Header) []Witness {
	// The side is a field of its own, so it is kept out of the anatomy.
	witnesses := readWitnesses(l.Vocabulary(), h, irma.NoSide)
	namesALimb := false
	for i := range witnesses {
		l.applyRules(&witnesses[i])
		namesALimb = namesALimb || slices.ContainsFunc(witnesses[i].Anatomy, isLimb)
	}
	if namesALimb {
		dropLateralSides(witnesses)
	}
	return witnesses
}

// readWitnesses reads a header by a vocabulary alone. The body parts are put on the given side.
func readWitnesses(words *vocabulary.Vocabulary, h record.Header, side irma.Side) []Witness {
	r := witnessReader{words: words, side: side}
	bodyPart := r.bodyPart(h.BodyPartExamined)
	regions := r.sequence(anatomicRegionSequence, h.AnatomicRegions)
	r.shown = slices.Concat(bodyPart.Anatomy, regions.Anatomy)
	ofImage := []Witness{
		bodyPart,
		regions,
		r.viewPosition(h.ViewPosition),
		r.sequence(viewCodeSequence, h.ViewCodes),
		{Attribute: "Laterality", Text: string(h.Laterality), Side: h.Laterality},
		r.text("SeriesDescription", h.SeriesDescription),
		r.text("AcquisitionDeviceProcessingDescription", h.ProcessingDescription),
	}
	ofExam := []Witness{
		r.text("ProtocolName", h.ProtocolName),
		r.sequence("PerformedProtocolCodeSequence", h.ProtocolCodes),
		r.text("PerformedProcedureStepDescription", h.PerformedProcedure),
		r.text("StudyDescription", h.StudyDescription),
		r.sequence("ProcedureCodeSequence", h.ProcedureCodes),
		r.text("RequestedProcedureDescription", h.RequestedProcedure),
		r.sequence("RequestedProcedureCodeSequence", h.RequestedProcedureCodes),
	}
	for i := range ofExam {
		ofExam[i].WholeExam = true
	}
	return slices.DeleteFunc(append(ofImage, ofExam...), func(w Witness) bool { return w.Text == "" })
}

// These are the keywords of the attributes that DICOM defines for the body part and the view.
const (
	bodyPartExamined       = "BodyPartExamined"
	anatomicRegionSequence = "AnatomicRegionSequence"
	viewPosition           = "ViewPosition"
	viewCodeSequence       = "ViewCodeSequence"
)

// witnessReader makes witnesses of attributes.
type witnessReader struct {
	words *vocabulary.Vocabulary
	side  irma.Side
	// shown has the body parts in the attributes that DICOM defines for them.
	shown []irma.Code
}

func (r witnessReader) text(attribute, value string) Witness {
	reading := r.words.Read(value, r.shown...)
	return Witness{
		Attribute: attribute,
		Text:      value,
		Anatomy:   reading.Anatomy(r.side),
		Views:     reading.Views(),
		Side:      reading.Side(),
		Unknown:   reading.Unknown,
	}
}

// bodyPart reads BodyPartExamined, which may also hold a defined term that is no ordinary word, such as LUQ.
func (r witnessReader) bodyPart(value string) Witness {
	w := r.text(bodyPartExamined, value)
	defined := irma.FromBodyPart(strings.ToUpper(value), r.side)
	if len(w.Anatomy) > 0 || defined.IsUnknown() {
		return w
	}
	return Witness{Attribute: bodyPartExamined, Text: value, Anatomy: []irma.Code{defined}}
}

// viewPosition reads ViewPosition. A defined term keeps DICOM's meaning: LL is left lateral, and not latero-lateral.
func (r witnessReader) viewPosition(value string) Witness {
	defined := irma.FromViewPosition(strings.ToUpper(value))
	if defined.IsUnknown() {
		return r.text(viewPosition, value)
	}
	return Witness{Attribute: viewPosition, Text: value, Views: []irma.Code{defined}}
}

// sequence reads a code sequence, whose items are alternatives.
func (r witnessReader) sequence(attribute string, items []irma.Concept) Witness {
	w := Witness{Attribute: attribute}
	var texts []string
	var sides []irma.Side
	for _, item := range items {
		said := r.item(attribute, item)
		if said.Text == "" {
			continue
		}
		texts = append(texts, said.Text)
		sides = appendNew(sides, said.Side)
		w.Anatomy = appendNew(w.Anatomy, said.Anatomy...)
		w.Views = appendNew(w.Views, said.Views...)
		w.Unknown = appendNew(w.Unknown, said.Unknown...)
	}
	w.Text = strings.Join(texts, "; ")
	if len(sides) == 1 {
		w.Side = sides[0]
	}
	return w
}

// item reads one code of a sequence. A code that the crosswalk lacks counts by the words of its meaning.
func (r witnessReader) item(attribute string, item irma.Concept) Witness {
	text := cmp.Or(item.Meaning, item.Value)
	site := irma.FromSite(item, r.side)
	view := irma.FromView(item)
	switch {
	case !site.IsUnknown():
		return Witness{Text: text, Anatomy: []irma.Code{site}}
	case !view.IsUnknown():
		return Witness{Text: text, Views: []irma.Code{view}}
	}
	var w Witness
	switch attribute {
	case anatomicRegionSequence:
		w = r.bodyPart(item.Meaning)
	case viewCodeSequence:
		w = r.viewPosition(item.Meaning)
	default:
		w = r.text(attribute, item.Meaning)
	}
	w.Text = text
	if item.Value != "" {
		w.Unknown = append(w.Unknown, strings.ToLower(item.Scheme+":"+item.Value))
	}
	return w
}

// dropLateralSides makes each left or right lateral view a plain lateral one. This is right for a limb: DICOM has no
// defined term for its lateral view, so devices write LL or RL.
func dropLateralSides(witnesses []Witness) {
	for i, w := range witnesses {
		var views []irma.Code
		for _, view := range w.Views {
			if view.Matches(lateral) {
				view = view.WithoutSide()
			}
			views = appendNew(views, view)
		}
		witnesses[i].Views = views
	}
}

// on returns the alternatives that the witness names on the anatomy or the direction.
func (w Witness) on(axis irma.Axis) []irma.Code {
	if axis == irma.Anatomy {
		return w.Anatomy
	}
	return w.Views
}

// appendNew appends the values that a list does not have yet.
func appendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
