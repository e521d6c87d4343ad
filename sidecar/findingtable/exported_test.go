package findingtable_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/findingtable"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func TestTheGuardAgainstFormulasIsNoPartOfAFinding(t *testing.T) {
	s := twoViews(t)
	load(s, "file,a,b,c,d,comment\na.jpg,'+,'-/+,''+,'tis,'=1+1")
	expectFindings(s, "1.2", record.NamedFindings{
		"a":       {Category: "+"},
		"b":       {Category: "-/+"},
		"c":       {Category: "'+"},
		"d":       {Category: "'tis"},
		"comment": {Text: "=1+1"},
	})
}

func TestAnExportGivesItsFindingsBackAndNothingElse(t *testing.T) {
	s := twoViews(t)
	load(s, "uid,room_id (category)\n1.2,12")
	load(s, "sop_instance_uid,sex,age,code,stage,note_of_reader,finding_grade,finding_age,finding_stage,"+
		"finding_room_id,finding_finding_site,last_row\n1.2,F,70,****-***-500-***,,ok,2,old,IIIa,12,apex,true")
	expectFindings(s, "1.2", record.NamedFindings{
		"note_of_reader": {Category: "ok"},
		"grade":          number(2),
		"age":            {Category: "old"},
		"stage":          {Category: "IIIa"},
		"room_id":        {Category: "12"},
		"finding_site":   {Category: "apex"},
	})

	load(s, "uid,finding_site,age\n1.3,apex,70")
	expectFindings(s, "1.3", record.NamedFindings{"finding_site": {Category: "apex"}, "age": number(70)})
}

func TestAnExportGivesACervigramItsOwnFindingsBack(t *testing.T) {
	s := sitetest.New(t)
	s.Add(sitetest.Image{UID: "1.2", Seed: 1}.Cervigram())
	result := load(s, "uid,stage,histology,hpv,finding_histology,finding_note,last_row\n1.2,unknown,CIN2,,CIN2,seen,true")
	if stage := result.Rows[0].Cervigram.Stage; stage != nil {
		t.Errorf("the table gives the stage %v", stage)
	}
	expectFindings(s, "1.2", record.NamedFindings{"histology": {Category: "CIN2"}, "note": {Text: "seen"}})
}

func TestAnImportedExportKeepsEveryFindingAndTellsOfRowsWithoutAPicture(t *testing.T) {
	folder := t.TempDir()
	path := testrig.WriteFile(t, folder, "a.png", []byte("a picture"))
	const cohort = "kind,sex,file,added,finding_room_id,finding_screw,last_row\n" +
		"radiograph,F,a.png,1,north,4 mm,false\nradiograph,F,,1,north,4 mm,true"
	options := findingtable.ImportOptions{Folders: []string{folder}}
	table, err := findingtable.ReadImport(strings.NewReader(cohort), options)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(table.WithoutFile, []int{3}) {
		t.Errorf("the lines without a picture are %v", table.WithoutFile)
	}
	s := twoViews(t)
	findings, err := table.Findings(map[string]string{path: "1.2"})
	s.Must(err)
	load(s, string(findings))
	expectFindings(s, "1.2", record.NamedFindings{
		"added":   number(1),
		"room_id": {Category: "north"},
		"screw":   {Category: "4 mm"},
	})
}
