package store

import (
	"database/sql"
	"strings"
	"testing"

	"example.com/akin/sidecar/record"
)

// SQLite plans without statistics, so an empty database shows what it would do in a large one.

// plan is how SQLite would run a query. Its first step is the outermost loop.
type plan struct {
	t     *testing.T
	query string
	steps []string
}

func explain(t *testing.T, s *Store, query string, args []any) plan {
	p := plan{t: t, query: query}
	scan := func(rows *sql.Rows) error {
		var id, parent, unused int
		var step string
		err := rows.Scan(&id, &parent, &unused, &step)
		p.steps = append(p.steps, step)
		return err
	}
	must(t, s.eachRow(t.Context(), scan, "EXPLAIN QUERY PLAN "+query, args...))
	return p
}

func (p plan) String() string { return strings.Join(p.steps, "\n") }

func (p plan) mustStartWith(part string) {
	p.t.Helper()
	if !strings.Contains(p.steps[0], part) {
		p.t.Errorf("%s:\n%s\nwant %q in the first step", p.query, p, part)
	}
}

func (p plan) mustHave(part string) {
	p.t.Helper()
	if !strings.Contains(p.String(), part) {
		p.t.Errorf("%s:\n%s\nwant %q", p.query, p, part)
	}
}

func (p plan) mustLack(part string) {
	p.t.Helper()
	if strings.Contains(p.String(), part) {
		p.t.Errorf("%s:\n%s\nwant no %q", p.query, p, part)
	}
}

// sorting is how a plan says that it sorts its rows.
const sorting = "B-TREE"

func ofKind(kind record.Kind, archives ...string) record.Filter {
	return record.Filter{Kinds: []record.Kind{kind}, Archives: archives}
}

func TestListsDoNotReadAWholeArchive(t *testing.T) {
	s := openSQLite(t)
	radiographs := ofKind(record.Radiograph)
	oneArchive := ofKind(record.Radiograph, "a")
	twoArchives := ofKind(record.Radiograph, "a", "b")
	byPatient, byAccession := oneArchive, oneArchive
	byPatient.PatientID = "1"
	byAccession.Header = map[string][]string{record.AccessionAttribute: {"1"}, record.SexAttribute: {"F"}}
	for _, c := range []struct {
		selection record.Selection
		want      string
		maySort   bool
	}{
		{selection: record.Selection{Filter: radiographs, OutdatedRadiographs: &record.Versions{}, Before: 9}, want: "rowid<"},
		{selection: record.Selection{Filter: twoArchives}, want: "SCAN instances"},
		{selection: record.Selection{Filter: oneArchive}, want: "instances_by_archive "},
		{selection: record.Selection{Filter: oneArchive, UID: "1"}, want: "sop_instance_uid=", maySort: true},
		{selection: record.Selection{Filter: oneArchive, Study: "1"}, want: "instances_by_study"},
		{selection: record.Selection{Filter: oneArchive, Patient: "1"}, want: "instances_by_patient"},
		{selection: record.Selection{Filter: byPatient}, want: "instances_by_patient_id"},
		{selection: record.Selection{Filter: byAccession}, want: "instances_by_accession"},
		{selection: record.Selection{Filter: oneArchive, ArchiveID: "1"}, want: "instances_by_archive_id"},
		{selection: record.Selection{Filter: oneArchive, Disputed: true}, want: "instances_disputed"},
		{selection: record.Selection{Filter: radiographs, Corrected: true}, want: "corrected="},
	} {
		query, args := listQuery(c.selection, nil, 50)
		p := explain(t, s, query, args)
		p.mustStartWith(c.want)
		if !c.maySort {
			p.mustLack(sorting)
		}
	}
}

func TestFilteredListReadsTheTableFromItsEndOrOnlyWhatAProbeFinds(t *testing.T) {
	s := openSQLite(t)
	for _, selection := range filteredSelections {
		query, args := listQuery(selection, nil, 50)
		direct := explain(t, s, query, args)
		direct.mustStartWith("SCAN instances")
		direct.mustLack(sorting)

		for _, p := range probesFor(selection) {
			query, args := listQuery(selection, &p, 50)
			probed := explain(t, s, query, args)
			probed.mustLack("SCAN instances")
			probed.mustLack("instances_by_kind")
			probed.mustLack("rowid>")
		}
	}
}

func TestAListOfCervigramsReadsTheRecentRowsOrOnlyCervigrams(t *testing.T) {
	s := openSQLite(t)
	cervigrams := record.Selection{Filter: ofKind(record.Cervigram)}
	recent := cervigrams
	recent.After = 9
	query, args := listQuery(recent, nil, 50)
	direct := explain(t, s, query, args)
	direct.mustStartWith("rowid>")
	direct.mustLack(sorting)

	query, args = listQuery(cervigrams, &probesFor(cervigrams)[0], 50)
	probed := explain(t, s, query, args)
	probed.mustHave("COVERING INDEX instances_by_kind (kind=?)")
	probed.mustLack("SCAN instances")
	probed.mustLack(sorting)
}

func TestCountsDoNotReadAWholeArchive(t *testing.T) {
	s := openSQLite(t)
	mustReadOnlyOtherVersions := func(query string, args []any) {
		p := explain(t, s, query, args)
		p.mustHave("COVERING INDEX instances_by_signature_version (signature_version<?)")
		p.mustHave("COVERING INDEX instances_by_signature_version (signature_version>?)")
		p.mustLack("SCAN instances")
	}
	mustReadOnlyOtherVersions(countUnindexedQuery(ofKind(record.Radiograph, "a")))

	for _, archives := range [][]string{nil, {"a"}, {"a", "b"}} {
		mustReadOnlyOtherVersions(countByArchiveQuery(ofKind(record.Cervigram, archives...)))
	}
	explain(t, s, countReports, []any{"a"}).mustHave("(state=? AND archive=?)")
}

func TestLookingForUnfilledImagesReadsNoOthers(t *testing.T) {
	s := openSQLite(t)
	query, args := unfilledQuery(ofKind(record.Radiograph, "a"))
	counting := explain(t, s, query, args)
	counting.mustHave("COVERING INDEX instances_by_lookup_version (lookup_version<?)")
	counting.mustHave("instances_lacking_attributes")

	fromRecords := explain(t, s, unfilledInstancesQuery, []any{1, 50})
	fromRecords.mustStartWith("instances_by_lookup_version")
	fromRecords.mustLack(sorting)
	explain(t, s, lackingAttributesQuery, []any{"a", 9, 50}).mustStartWith("instances_lacking_attributes")
}

func TestIndexesCatchUpByReadingOnlyWhatWasRevised(t *testing.T) {
	s := openSQLite(t)
	for _, query := range []string{revisedRadiographsQuery, revisedCervigramsQuery(true)} {
		p := explain(t, s, query, []any{"kind", 1, 1})
		p.mustStartWith("revisions_by_kind (kind=? AND revision>?)")
		p.mustLack("SCAN")
		p.mustLack(sorting)
	}
}

func TestChangingAnImageReadsOnlyItsOwnPatientsMessages(t *testing.T) {
	explain(t, openSQLite(t), selectMatchedMessages, []any{1}).mustLack("SCAN")
}
