package findingtable_test

import (
	"maps"
	"strings"
	"testing"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func edit(s *sitetest.Site, uid string, change record.FindingsChange) {
	s.Helper()
	s.Changed(s.Catalogue.ChangeFindings(s.Context(), s.Find(uid), change, record.Editor{Name: "bob"}))
}

func TestOnlyAChangedCellUndoesAPersonsEdit(t *testing.T) {
	s := twoViews(t)
	edit(s, "1.2", record.FindingsChange{Image: record.NamedFindings{"agreed": number(1)}})
	load(s, "file,agreed\na.jpg,1")
	load(s, "file,edited,removed,restored,corrected\na.jpg,1,1,(none),1")
	two := number(2)
	edit(s, "1.2", record.FindingsChange{
		Image: record.NamedFindings{"agreed": two, "edited": two, "removed": {}, "restored": two, "corrected": two},
	})

	load(s, "file,agreed,edited,removed,restored,corrected\na.jpg,1,1,1,(none),3")
	expectFindings(s, "1.2", record.NamedFindings{"agreed": two, "edited": two, "restored": two, "corrected": number(3)})

	load(s, "file,corrected\na.jpg,1")
	if got := s.Find("1.2").Findings["corrected"]; !got.Equal(number(1)) {
		t.Errorf("a table cannot go back to its earlier value; the finding is %+v", got)
	}
}

func TestAnEditOfAStudyOutlastsItsTableWhenMoreImagesHaveCome(t *testing.T) {
	s := twoViews(t)
	const table = "study_uid,grade\n1.1,1"
	load(s, table)
	edit(s, "1.2", record.FindingsChange{Study: record.NamedFindings{"grade": number(2)}})
	s.Add(sitetest.Image{UID: "1.4", Seed: 3}.Radiograph())

	load(s, table)
	for _, uid := range []string{"1.2", "1.4"} {
		expectFindings(s, uid, record.NamedFindings{"grade": number(2)})
	}
}

func TestAnEditOfACervigramOutlastsItsTable(t *testing.T) {
	s := sitetest.New(t)
	ctx := t.Context()
	i := s.Add(sitetest.Image{UID: "1.2", Seed: 1}.Cervigram())
	expect := func(stage cervigram.Stage, histology string) {
		t.Helper()
		known, err := s.Cervigrams.Case(ctx, s.Find("1.2"))
		s.Must(err)
		if known.Stage != stage || known.Findings.Histology != histology {
			t.Errorf("got %v and %q, want %v and %q", known.Stage, known.Findings.Histology, stage, histology)
		}
	}
	const table = "uid,stage,histology\n1.2,saline,cin 1"
	load(s, table)
	s.Changed(s.Cervigrams.SetStage(ctx, i, cervigram.Iodine, record.Editor{Name: "bob"}))
	s.Changed(s.Cervigrams.SetFindings(ctx, i, record.Findings{Histology: "CIN3"}, record.Editor{Name: "bob"}))

	load(s, table)
	expect(cervigram.Iodine, "CIN3")
	load(s, "uid,stage,histology\n1.2,acetic acid,CIN2")
	expect(cervigram.AceticAcid, "CIN2")
}

func TestEverySkippedCellIsReported(t *testing.T) {
	s := twoViews(t)
	photograph := s.Add(sitetest.Image{UID: "2.2", Study: "2.1", Seed: 3}.Cervigram())
	const table = "uid,grade,side,stage,histology\n1.2,1,left,,\n1.1,1,#REF!,,\n1.3,1,NA,,\n2.2,,NA,saline,cin 1"
	for _, row := range load(s, table).Rows {
		if row.Skipped != nil {
			t.Errorf("the first load skips %v on line %d", row.Skipped, row.Line)
		}
	}
	two := record.NamedFindings{"grade": number(2)}
	edit(s, "1.2", record.FindingsChange{Image: record.NamedFindings{"side": {}}, Study: two})
	edit(s, "2.2", record.FindingsChange{Study: record.NamedFindings{"histology": {Category: "CIN3"}}})
	s.Changed(s.Cervigrams.SetStage(t.Context(), photograph, cervigram.Iodine, record.Editor{Name: "bob"}))

	result := load(s, table)
	for n, want := range []string{"side", "grade", "", "histology stage"} {
		if got := strings.Join(result.Rows[n].Skipped, " "); got != want {
			t.Errorf("line %d skips %q, want %q", result.Rows[n].Line, got, want)
		}
	}
	side := result.Columns[2]
	if len(side.Values) > 0 || !maps.Equal(side.Missing, map[string]int{"#REF!": 1, "NA": 2}) {
		t.Errorf("the column is said to be %+v", side)
	}
}
