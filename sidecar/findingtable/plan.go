package findingtable

import (
	"fmt"
	"maps"
	"slices"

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
	// earlier has the rows so far that give findings to each image or study.
	earlier map[subject][]*Outcome
}

// subject is the image or the study that a row gives findings to.
type subject struct {
	kind         record.Kind
	archive, uid string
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

	for _, i := range out.targets() {
		change, err := p.changeOf(r, out, i.Kind)
		if err != nil {
			return err
		}
		out.edits = append(out.edits, catalogue.FindingsEdit{Image: i, Change: change})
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
		// This leaves out the empty cells, which change nothing.
		change.Study = change.Study.With(out.Cervigram.Named())
	}
	if out.byImage {
		change.Image = further
	} else {
		maps.Copy(change.Study, further)
	}
	_, err := p.catalogue.SpellFindings(kind, change)
	return change, err
}

// whyAmbiguous says why a row's further findings would be a guess, or returns "" and remembers the row.
func (p *planner) whyAmbiguous(out *Outcome) string {
	if len(out.Named) == 0 {
		return ""
	}
	first := out.images[0]
	isOtherImage := func(i *record.Instance) bool { return i.SOPInstanceUID != first.SOPInstanceUID }
	if out.byImage && slices.ContainsFunc(out.images, isOtherImage) {
		return fmt.Sprintf("%d files of one study have that name; add its folder, or use the UID", len(out.images))
	}

	about := subject{kind: first.Kind, archive: first.Archive, uid: first.StudyInstanceUID}
	noun := "study"
	if out.byImage {
		about.uid = first.SOPInstanceUID
		noun = "image"
	}
	// A row that only repeats earlier ones is not remembered, so that there are never many to compare with.
	saysMore := false
	for _, name := range slices.Sorted(maps.Keys(out.Named)) {
		saidBefore := false
		for _, earlier := range p.earlier[about] {
			value, given := earlier.Named[name]
			if given && !value.Equal(out.Named[name]) {
				return fmt.Sprintf("line %d gives the same %s another %s", earlier.Line, noun, name)
			}
			saidBefore = saidBefore || given
		}
		saysMore = saysMore || !saidBefore
	}
	if saysMore {
		p.earlier[about] = append(p.earlier[about], out)
	}
	return ""
}
