package findingtable

import (
	"context"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// rowsPerTransaction spreads the cost of a commit over many rows, and keeps arriving images from waiting long.
const rowsPerTransaction = 200

// Loader saves the findings of tables.
type Loader struct {
	Catalogue  *catalogue.Catalogue
	Cervigrams *cervigrams.Cervigrams
	// BeforeSaving is told of the images that some rows name, before those rows are saved. Its error ends the load.
	// It may be nil.
	BeforeSaving func(images []*record.Instance) error
}

// Result is what became of a table.
type Result struct {
	Rows    []*Outcome
	Columns []ColumnUse
}

// Outcome is what became of a row.
type Outcome struct {
	Line int
	// Cervigram has the cells that have a fixed meaning, if the row names a cervigram.
	Cervigram findings.Cells
	// Named has the further findings. A zero value removes one.
	Named record.NamedFindings
	// Skipped names the findings, or the stage, for which a person's edit in Akin stands in place of the row's cell.
	Skipped []string

	match
	edits []catalogue.FindingsEdit
}

// Images returns how many images the row names.
func (o *Outcome) Images() int { return len(o.images) }

// Unused says why the row was not saved, or returns "".
func (o *Outcome) Unused() string { return o.unused }

// stageOf returns the stage that the row gives to one of its images, or nil.
func (o *Outcome) stageOf(i *record.Instance) *cervigram.Stage {
	if i.Kind != record.Cervigram {
		return nil
	}
	return o.Cervigram.Stage
}

// ColumnUse says how a column was read.
type ColumnUse struct {
	Heading string
	// Ignored says why the column holds no findings, or is "".
	Ignored string
	// Name is that of its finding, and Values counts those that were saved, by type.
	Name   string
	Values map[record.FindingType]int
	// Missing counts the cells that changed nothing because they have a mark such as NA or #REF!, by that mark.
	Missing map[string]int
}

// Load saves a table's findings on the images within a filter. It passes over a row that names no one case.
// If any cell is faulty, it saves nothing and the error is a [Faulty].
// A cell that has the value which a table gave last time changes nothing, even if a person has edited the finding.
// The row's outcome then lists it as skipped.
func (l Loader) Load(ctx context.Context, table *Table, within record.Filter, by record.Editor) (*Result, error) {
	if err := l.checkAccessionsAreFilled(ctx, table); err != nil {
		return nil, err
	}
	inUse, err := l.Catalogue.FindingUses(ctx, within)
	if err != nil {
		return nil, err
	}
	for _, c := range table.columns {
		c.settleType(inUse)
	}

	outcomes := make([]*Outcome, len(table.rows))
	for n, r := range table.rows {
		found, err := l.find(ctx, r.key, within)
		if err != nil {
			return nil, err
		}
		outcomes[n] = &Outcome{Line: r.Line, match: found}
	}

	p := planner{catalogue: l.Catalogue, columns: table.columns, given: map[finding]givenValue{}}
	namesOtherKind := func(o *Outcome) bool { return len(o.images) > 0 && !o.has(record.Cervigram) }
	p.onlyCervigrams = !slices.ContainsFunc(outcomes, namesOtherKind)
	var wrong problems
	for n, r := range table.rows {
		wrong.add(r.Line, p.plan(r, outcomes[n]))
	}
	if wrong != nil {
		return nil, wrong.err()
	}
	for batch := range slices.Chunk(outcomes, rowsPerTransaction) {
		if err := l.save(ctx, batch, by); err != nil {
			return nil, err
		}
	}
	return &Result{Rows: outcomes, Columns: usesOf(table.columns, outcomes)}, nil
}

// checkAccessionsAreFilled refuses accession numbers while an upgrade may hide that two patients share one.
func (l Loader) checkAccessionsAreFilled(ctx context.Context, table *Table) error {
	if !slices.ContainsFunc(table.rows, func(r row) bool { return r.accession != "" }) {
		return nil
	}
	filling, err := l.Catalogue.IsFillingFromRecords(ctx)
	if filling {
		return record.Conflict(
			"the stored images are still being prepared for look-up by accession number; try again later",
		)
	}
	return err
}

// save saves those of some rows that can be used.
func (l Loader) save(ctx context.Context, rows []*Outcome, by record.Editor) error {
	var named []*record.Instance
	var edits []catalogue.FindingsEdit
	// rowOf has the row of each edit.
	var rowOf []*Outcome
	for _, out := range rows {
		named = append(named, out.images...)
		if out.unused != "" {
			continue
		}
		for _, edit := range out.edits {
			edits = append(edits, edit)
			rowOf = append(rowOf, out)
		}
	}
	if l.BeforeSaving != nil {
		if err := l.BeforeSaving(named); err != nil {
			return err
		}
	}

	refusals, err := l.Catalogue.ChangeManyFindings(ctx, edits, by)
	if err != nil {
		return err
	}
	for n, edit := range edits {
		out := rowOf[n]
		if refusals[n] != nil {
			out.unused = refusals[n].Error()
			continue
		}
		if stage := out.stageOf(edit.Image); stage != nil {
			if err := l.Cervigrams.ImportStage(ctx, edit.Image, *stage, by); err != nil {
				return err
			}
		}
		if err := l.noteSkipped(ctx, edit, out); err != nil {
			return err
		}
	}
	return nil
}

// usesOf says how each column was read.
func usesOf(columns []*column, rows []*Outcome) []ColumnUse {
	var uses []ColumnUse
	for _, c := range columns {
		use := ColumnUse{Heading: c.heading, Ignored: c.ignored}
		if c.holdsFindings() {
			use.Name = c.name
			use.Values = map[record.FindingType]int{}
			use.Missing = c.missing
			for _, out := range rows {
				isSaved := out.unused == "" && !slices.Contains(out.Skipped, c.name)
				if valueType := out.Named[c.name].Type(); valueType != "" && isSaved {
					use.Values[valueType]++
				}
			}
		}
		uses = append(uses, use)
	}
	return uses
}
