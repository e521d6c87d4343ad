package findingtable

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// planner turns the cells of rows into edits.
type planner struct {
	catalogue *catalogue.Catalogue
	columns   []*column
	// onlyCervigrams tells that no row names an image of another kind.
	onlyCervigrams bool
	// given has the value that the rows so far give each finding.
	given map[finding]givenValue
}

// finding names one finding of one image, or of one study.
type finding struct {
	kind    record.Kind
	archive string
	// of is "image" or "study", and uid is that of the image or of the study.
	of, uid string
	name    string
}

// givenValue is the value of a finding, with the first line that has it.
type givenValue struct {
	value record.FindingValue
	line  int
}

// plan fills in what a row says, and the edits that save it. The error is a fault of the row's cells.
func (p *planner) plan(r row, out *Outcome) error {
	// In a table of cervigrams, the cells of a row whose image is not indexed are checked too.
	if out.has(record.Cervigram) || (len(out.images) == 0 && p.onlyCervigrams) {
		var err error
		out.Cervigram, err = findings.ReadCells(r.Row, !out.byImage)
		if err != nil {
			return err
		}
	}
	if isCohort(r.Row) && !isKnownStage(out.Cervigram.Stage) {
		// An export says "unknown" where nobody has given a stage, and that must not become a person's word.
		out.Cervigram.Stage = nil
	}

	for _, i := range out.targets() {
		change, err := p.changeOf(r, out, i.Kind)
		if err != nil {
			return err
		}
		out.edits = append(out.edits, catalogue.FindingsEdit{Image: i, Change: change, FromTable: true})
	}
	if out.unused == "" {
		out.unused = p.whyAmbiguous(out)
	}
	return nil
}

// changeOf returns the change that a row makes to an image of a kind, and notes its further findings in the outcome.
func (p *planner) changeOf(r row, out *Outcome, kind record.Kind) (record.FindingsChange, error) {
	further := record.NamedFindings{}
	for _, c := range p.columns {
		if !c.holdsFindings() || (c.ofCervigrams && kind == record.Cervigram) {
			continue
		}
		value, given, err := c.value(r.Row)
		if err != nil {
			return record.FindingsChange{}, fmt.Errorf("%s: %w", c.name, err)
		}
		if given {
			further[c.name] = value
		}
	}
	if len(further) > len(out.Named) {
		out.Named = further
	}

	change := record.FindingsChange{Study: record.NamedFindings{}}
	if kind == record.Cervigram {
		change.Study = out.Cervigram.Change()
	}
	if out.byImage {
		change.Image = further
	} else {
		maps.Copy(change.Study, further)
	}
	return p.catalogue.SpellFindings(kind, change)
}

// whyAmbiguous says why a row's findings would be a guess, or returns "" and remembers them.
func (p *planner) whyAmbiguous(out *Outcome) string {
	isOtherImage := func(i *record.Instance) bool { return i.SOPInstanceUID != out.images[0].SOPInstanceUID }
	if len(out.Named) > 0 && out.byImage && slices.ContainsFunc(out.images, isOtherImage) {
		return fmt.Sprintf("%d files of one study have that name; add its folder, or use the UID", len(out.images))
	}

	values := valuesIn(out.edits)
	byName := func(a, b finding) int { return strings.Compare(a.name, b.name) }
	for _, f := range slices.SortedFunc(maps.Keys(values), byName) {
		earlier, isGiven := p.given[f]
		if isGiven && !earlier.value.Equal(values[f]) {
			return fmt.Sprintf("line %d gives the same %s another %s", earlier.line, f.of, f.name)
		}
	}
	for f, value := range values {
		if _, isGiven := p.given[f]; !isGiven {
			p.given[f] = givenValue{value: value, line: out.Line}
		}
	}
	return ""
}

// valuesIn returns the value of each finding that some edits set or remove.
func valuesIn(edits []catalogue.FindingsEdit) map[finding]record.FindingValue {
	values := map[finding]record.FindingValue{}
	for _, edit := range edits {
		i := edit.Image
		for name, value := range edit.Change.Image {
			values[finding{kind: i.Kind, archive: i.Archive, of: "image", uid: i.SOPInstanceUID, name: name}] = value
		}
		for name, value := range edit.Change.Study {
			values[finding{kind: i.Kind, archive: i.Archive, of: "study", uid: i.StudyInstanceUID, name: name}] = value
		}
	}
	return values
}
