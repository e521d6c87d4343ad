package findingtable

import (
	"cmp"
	"fmt"

	"example.com/akin/sidecar/record"
)

// visit has what holds for all the files of one visit.
type visit struct {
	date     string
	findings record.NamedFindings
	// firstLine is the line of the visit's first file.
	firstLine int
}

// shareWithinVisits gives each file the date and the findings of the examination that any row of its visit has.
// Their notes are joined. A row that contradicts another of its visit is wrong.
func shareWithinVisits(files []*File, wrong *problems) {
	nameVisitsByDate(files)
	visits := map[string]*visit{}
	for _, f := range files {
		key := f.Filing.VisitKey()
		if key == "" {
			continue
		}
		if visits[key] == nil {
			visits[key] = &visit{firstLine: f.Line}
		}
		wrong.add(f.Line, visits[key].add(f))
	}
	for _, f := range files {
		if v := visits[f.Filing.VisitKey()]; v != nil {
			f.Filing.Date = v.date
			f.own.Findings = record.CervigramFindingsIn(v.findings)
		}
	}
}

// nameVisitsByDate gives a file whose visit is left empty the first that the table names for its patient and its date.
func nameVisitsByDate(files []*File) {
	dayOf := func(f *File) record.Filing { return record.Filing{PatientID: f.Filing.PatientID, Date: f.Filing.Date} }
	visitOn := map[record.Filing]string{}
	for _, f := range files {
		if f.Filing.Date != "" {
			visitOn[dayOf(f)] = cmp.Or(visitOn[dayOf(f)], f.Filing.Visit)
		}
	}
	for _, f := range files {
		f.Filing.Visit = cmp.Or(f.Filing.Visit, visitOn[dayOf(f)])
	}
}

func (v *visit) add(f *File) error {
	if v.date != "" && f.Filing.Date != "" && v.date != f.Filing.Date {
		return v.contradiction("date")
	}
	v.date = cmp.Or(v.date, f.Filing.Date)

	// This leaves out the empty cells.
	given := record.NamedFindings{}.With(f.own.Named())
	joined, differing := v.findings.Join(given)
	if differing != "" {
		return v.contradiction(differing)
	}
	v.findings = joined
	return nil
}

func (v *visit) contradiction(name string) error {
	const format = "the visit that starts on line %d has another %s already, and all its photographs share one"
	return fmt.Errorf(format, v.firstLine, name)
}
