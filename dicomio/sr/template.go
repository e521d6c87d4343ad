package sr

// Observer is who or what made the observations (TID 1002): a [Device] or a [Person].
type Observer interface{ context() []Item }

// Device is an observer that is a program (TID 1004).
type Device struct{ UID, Name string }

func (d Device) context() []Item {
	return []Item{
		Code(HasObsContext, observerType, device),
		UID(HasObsContext, deviceObserverUID, d.UID),
		Text(HasObsContext, deviceObserverName, d.Name),
	}
}

// Person is an observer that is a person (TID 1003).
type Person struct{ Name string }

func (p Person) context() []Item {
	return []Item{Code(HasObsContext, observerType, person), PersonName(HasObsContext, personObserverName, p.Name)}
}

// Algorithm identifies the program behind a finding (TID 4019).
type Algorithm struct{ Name, Version string }

// Evaluation is a coded answer to a coded question.
type Evaluation struct{ Name, Value Concept }

// Measurement is a number with its unit (TID 300).
type Measurement struct {
	Name  Concept
	Value float64
	Unit  Concept
}

// Findings is what the measurement group templates share. A zero field is left out.
type Findings struct {
	TrackingID, TrackingUID    string
	Finding                    Concept
	Site, Laterality, Modifier Concept
	Measurements               []Measurement
	Evaluations                []Evaluation
}

// group returns the container of a measurement group. The items in where say which image or region
// the findings are about; they go at the place that the template gives them.
func (f Findings) group(template string, where ...Item) Item {
	group := Container(Contains, measurementGroup, template).With(
		Text(HasObsContext, trackingIdentifier, f.TrackingID),
		UID(HasObsContext, trackingUID, f.TrackingUID),
	)
	if f.Finding != (Concept{}) {
		group = group.With(Code(Contains, finding, f.Finding))
	}
	if f.Site != (Concept{}) {
		site := Code(HasConceptMod, findingSite, f.Site)
		if f.Laterality != (Concept{}) {
			site = site.With(Code(HasConceptMod, laterality, f.Laterality))
		}
		if f.Modifier != (Concept{}) {
			site = site.With(Code(HasConceptMod, topographicModifier, f.Modifier))
		}
		group = group.With(site)
	}
	group = group.With(where...)
	for _, m := range f.Measurements {
		group = group.With(Number(Contains, m.Name, m.Value, m.Unit))
	}
	for _, e := range f.Evaluations {
		group = group.With(Code(Contains, e.Name, e.Value))
	}
	return group
}

// Group is one of the measurement group templates.
type Group interface{ item(image Reference) Item }

// ImageGroup holds findings about a whole image (TID 1501).
type ImageGroup struct{ Findings }

func (g ImageGroup) item(image Reference) Item {
	return g.group("1501", Image(Contains, sourceOfMeasurement, image))
}

// Note is a line of text about a whole report.
type Note struct {
	Name Concept
	Text string
}

// MeasurementReport is the content of a document about one image (TID 1500).
// Its groups are all of one template, since viewers cannot show a mixture.
type MeasurementReport[G Group] struct {
	Title     Concept
	Observer  Observer
	Algorithm Algorithm // zero for a person's findings
	Groups    []G
	// Notes extend the template, which allows that. They come before the findings.
	Notes []Note
}

// Content is a root template.
type Content interface{ root(image Reference) Item }

func (r MeasurementReport[G]) root(image Reference) Item {
	measurements := Container(Contains, imagingMeasurements, "")
	if r.Algorithm != (Algorithm{}) {
		measurements = measurements.With(
			Text(HasConceptMod, algorithmName, r.Algorithm.Name),
			Text(HasConceptMod, algorithmVersion, r.Algorithm.Version),
		)
	}
	for _, group := range r.Groups {
		measurements = measurements.With(group.item(image))
	}
	// TID 1601 does not ask for the entry's name, but OHIF 3.13 crashes on a text report with a nameless item.
	libraryEntry := Image(Contains, source, image)
	libraryGroup := Container(Contains, imageLibraryGroup, "").With(libraryEntry)
	library := Container(Contains, imageLibrary, "").With(libraryGroup)
	var notes []Item
	for _, note := range r.Notes {
		notes = append(notes, Text(Contains, note.Name, note.Text))
	}
	return Container("", r.Title, "1500").
		With(Code(HasConceptMod, languageOfContent, english)).
		With(r.Observer.context()...).
		With(Code(HasConceptMod, procedureReported, imagingProcedure)).
		With(notes...).
		With(library, measurements)
}
