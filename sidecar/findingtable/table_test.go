package findingtable_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/findingtable"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

func number(n float64) record.FindingValue { return record.FindingValue{Number: &n} }

func loadWithin(s *sitetest.Site, text string, within record.Filter) (*findingtable.Result, error) {
	table, err := findingtable.Read(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	loader := findingtable.Loader{Catalogue: s.Catalogue, Cervigrams: s.Cervigrams}
	return loader.Load(s.Context(), table, within, record.Editor{Name: "ann"})
}

func load(s *sitetest.Site, text string) *findingtable.Result {
	s.Helper()
	result, err := loadWithin(s, text, record.Filter{})
	s.Must(err)
	return result
}

func addFile(s *sitetest.Site, object dicomio.Dataset, source string) *record.Instance {
	i, _ := s.AddFrom(object, catalogue.Origin{Archive: sitetest.ArchiveName, Source: source})
	return i
}

func expectFindings(s *sitetest.Site, uid string, want record.NamedFindings) {
	s.Helper()
	if diff := cmp.Diff(want, s.Find(uid).Findings); diff != "" {
		s.Errorf("%s, -want +got:\n%s", uid, diff)
	}
}

func expectUnused(t *testing.T, result *findingtable.Result, causes ...string) {
	t.Helper()
	for n, cause := range causes {
		got := result.Rows[n].Unused()
		if !strings.Contains(got, cause) || (cause == "" && got != "") {
			t.Errorf("line %d is unused because of %q, want %q", result.Rows[n].Line, got, cause)
		}
	}
}

// twoViews returns a site with the radiographs 1.2 and 1.3, which are one study.
func twoViews(t *testing.T) *sitetest.Site {
	s := sitetest.New(t)
	addFile(s, sitetest.Image{UID: "1.2", Seed: 1}.Radiograph(), "/data/images/a.jpg")
	addFile(s, sitetest.Image{UID: "1.3", Seed: 2}.Radiograph(), "/data/images/b.jpg")
	return s
}

func TestARowGivesFindingsToWhatItsKeyNames(t *testing.T) {
	s := twoViews(t)
	load(s, "file,patient,a\nimages/a.jpg,0,1")
	load(s, "sop_instance_uid,file,b\n1.2,renamed.jpg,1")
	load(s, "uid,c\n1.2,1")
	load(s, "uid,d\n1.1,1")
	load(s, "StudyInstanceUID,e\n1.1,1")
	load(s, "uid,file,f\n7,C:\\copy\\data\\images\\A.JPG,1")
	one := number(1)
	expectFindings(s, "1.2", record.NamedFindings{"a": one, "b": one, "c": one, "d": one, "e": one, "f": one})
	expectFindings(s, "1.3", record.NamedFindings{"d": one, "e": one})
}

func TestEachColumnGetsItsTypeAndIdentifiersAreNotKept(t *testing.T) {
	s := twoViews(t)
	long := strings.Repeat("word ", 20) + "end"
	result := load(s, "File, exported in May\n"+
		"file;PatientID;Patient name;DOB;case_id;KL grade;Size;Side;Stage;Comment;Seen;Read by;Room ID (category);;x;x\n"+
		"a.jpg;7;Doe;1950;9;2,0;1,250;Left;IIIa;ok;"+long+";Ann;12;?;1;2\n"+
		"b.jpg;8;Roe;1951;9;4a;-0,5;NA;;12;short;;;;;\n")
	expectFindings(s, "1.2", record.NamedFindings{
		"kl_grade": number(2),
		"size":     number(1.25),
		"side":     {Category: "Left"},
		"stage":    {Category: "IIIa"},
		"comment":  {Text: "ok"},
		"seen":     {Text: long},
		"read_by":  {Text: "Ann"},
		"room_id":  {Category: "12"},
	})
	expectFindings(s, "1.3", record.NamedFindings{
		"kl_grade": {Category: "4a"},
		"size":     number(-0.5),
		"comment":  {Text: "12"},
		"seen":     {Text: "short"},
	})
	var ignored []string
	for _, column := range result.Columns {
		if column.Ignored != "" {
			ignored = append(ignored, column.Heading)
		}
	}
	if got := strings.Join(ignored, ","); got != "file,PatientID,Patient name,DOB,case_id,,x,x" {
		t.Errorf("the columns that are said to be ignored are %s", got)
	}

	load(s, "file,seen\na.jpg,yes")
	if got := s.Find("1.2").Findings["seen"]; got.Text != "yes" {
		t.Errorf("a name that had text has become %+v", got)
	}
}

func TestAColumnOfManyDifferentWordsIsText(t *testing.T) {
	s := twoViews(t)
	table := "file,who\na.jpg,Doe\n"
	for n := range 60 {
		table += fmt.Sprintf("%d.jpg,Person %d\n", n, n)
	}
	load(s, table)
	expectFindings(s, "1.2", record.NamedFindings{"who": {Text: "Doe"}})
}

func TestOnlyAMarkRemovesAFindingAndLoadingAgainChangesNothing(t *testing.T) {
	s := twoViews(t)
	load(s, "file,a,b,c\na.jpg,1,2,3")
	const second = "file,a,b,c\na.jpg,,(none),NA"
	load(s, second)
	expectFindings(s, "1.2", record.NamedFindings{"a": number(1), "c": number(3)})
	before := s.Find("1.2").Version()
	load(s, second)
	if s.Find("1.2").Version() != before {
		t.Error("the same table has added work")
	}
}

func TestAFaultyCellKeepsTheWholeTableOut(t *testing.T) {
	s := twoViews(t)
	for text, cause := range map[string]string{
		"file;size\na.jpg;2\nb.jpg;1,250":         "line 3: size",
		"file;size\na.jpg;2,5\nb.jpg;1.250":       "thousands",
		"file;size\na.jpg;2\nb.jpg;1.250,5":       "thousands",
		"file,size (number)\na.jpg,2\nb.jpg,tiny": "not a number",
		"file,side\na.jpg,left\nb.jpg,\xe9":       "UTF-8",
		"accession,size\n1.23E+11,2":              "rounded",
		"uid,size\n1.2,2\nseven,3":                "no UID",
		"file,patient_id\na.jpg,7":                "no column holds findings",
		"case,size\na.jpg,7":                      "sop_instance_uid",
	} {
		if _, err := loadWithin(s, text, record.Filter{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
	expectFindings(s, "1.2", nil)
}

func TestRowsThatContradictEachOtherAreReported(t *testing.T) {
	s := twoViews(t)
	result := load(s, "study_uid,grade\n1.1,2\n1.1,2\n1.1,3")
	expectUnused(t, result, "", "", "line 2 gives the same study another grade")
	expectFindings(s, "1.3", record.NamedFindings{"grade": number(2)})
}

func TestRowsThatGiveOneExaminationTwoHistologiesAreReported(t *testing.T) {
	s := sitetest.New(t)
	s.Add(sitetest.Image{UID: "1.2", Seed: 1}.Cervigram())
	s.Add(sitetest.Image{UID: "1.3", Seed: 2}.Cervigram())
	result := load(s, "sop_instance_uid,histology,note\n1.2,CIN3,\n1.3,cin 3,seen\n1.3,CIN1,\n1.2,,other")
	expectUnused(t, result, "", "", "line 2 gives the same study another histology", "line 3 gives")
	expectFindings(s, "1.3", record.NamedFindings{"histology": {Category: "CIN3"}, "note": {Text: "seen"}})
}

func TestAnAccessionNumberMustNameOnePatientsExamination(t *testing.T) {
	s := sitetest.New(t)
	for n, study := range []struct{ accession, patient, date string }{
		{"100", "P", "20240101"},
		{"100", "P", "20240101"},
		{"200", "P", "20240101"},
		{"200", "Q", "20240101"},
		{"300", "P", "20200101"},
		{"300", "P", "20240101"},
	} {
		img := sitetest.Image{UID: fmt.Sprint("2.", n), Study: fmt.Sprint("1.", n), Seed: uint64(n)}
		img.Patient = study.patient
		img.Date = study.date
		object := img.Radiograph()
		object.Set(tag.AccessionNumber, study.accession)
		s.Add(object)
	}
	result := load(s, "Accession Number,patient_id,grade\n100.0,,1\n200,,2\n200,Q,3\n300,,4\n100,Q,5")
	expectUnused(t, result, "", "several patients", "", "several days", "that patient ID")
	for uid, grade := range map[string]float64{"2.0": 1, "2.1": 1, "2.3": 3} {
		expectFindings(s, uid, record.NamedFindings{"grade": number(grade)})
	}
	for _, uid := range []string{"2.2", "2.4", "2.5"} {
		expectFindings(s, uid, nil)
	}
}

func TestARowReachesOnlyTheKindsThatItsSenderMaySee(t *testing.T) {
	s := twoViews(t)
	s.Add(sitetest.Image{UID: "1.4", Seed: 3}.Cervigram())
	onlyRadiographs := record.Filter{Kinds: []record.Kind{record.Radiograph}}
	result, err := loadWithin(s, "uid,grade\n1.1,2\n1.4,3", onlyRadiographs)
	s.Must(err)
	expectUnused(t, result, "", "no such image")
	expectFindings(s, "1.4", nil)
}

func TestARowMustNameOneExamination(t *testing.T) {
	s := sitetest.New(t)
	addFile(s, sitetest.Image{UID: "1.2", Study: "1.7", Seed: 1}.Cervigram(), `C:\January\A.jpg`)
	addFile(s, sitetest.Image{UID: "1.3", Study: "1.8", Seed: 2}.Cervigram(), "february/a.jpg")
	result := load(s, "file,note\na.jpg,first\nb.jpg,second\njanuary/a.JPG,third")
	expectUnused(t, result, "different examinations", "no such image", "")
	expectFindings(s, "1.2", record.NamedFindings{"note": {Text: "third"}})
	expectFindings(s, "1.3", nil)
}

func TestTheWayATableIsSavedChangesNothing(t *testing.T) {
	wanted := record.Findings{Histology: "CIN2", HPV: "positive 16 18", Swede: new(7), Note: "a, b"}
	for _, text := range []string{
		"sop_instance_uid,histology,hpv,swede_score,note,stage\n1.2.3,CIN2,positive 16 18,7,\"a, b\",acetic_acid\n",
		"\ufeffClinic list\r\n\r\nSOP Instance UID;Histology;HPV status;Swede;Notes;Stage;Other\r\n" +
			"1.2.3;cin II;HPV18, HPV16;7,0;a, b;Acetic acid;x\r\n;;;\r\n",
	} {
		s := sitetest.New(t)
		i := s.Add(sitetest.Image{UID: "1.2.3"}.Cervigram())
		rows := load(s, text).Rows
		known, err := s.Cervigrams.Case(t.Context(), i)
		s.Must(err)
		if len(rows) != 1 || !cmp.Equal(known.Findings, wanted) || known.Stage != cervigram.AceticAcid {
			t.Errorf("%q gives %+v", text, known.ClinicalContext)
		}
		if kept := s.Find("1.2.3").Findings["other"].Category == "x"; kept != strings.Contains(text, "Other") {
			t.Errorf("%q gives %+v", text, s.Find("1.2.3").Findings)
		}
	}
}

func TestADoubtfulCellIsNotGuessedAt(t *testing.T) {
	s := sitetest.New(t)
	for text, cause := range map[string]string{
		"file,swede\na,11":         "line 2: the Swede score is 11",
		"file,swede\na,5.5":        "whole number",
		"file,hpv\na,1":            "HPV",
		"file,hpv\na,neg 16":       "HPV",
		"file,hpv\na,-":            "HPV",
		"file,hpv\n,pos":           "names no image",
		"study_uid,stage\n1,green": "only a study",
		"file,note\na,\xe9":        "UTF-8",
		"file,note,note\na,b,c":    "two columns",
		"1.2.3,5":                  "names the columns",
	} {
		if _, err := loadWithin(s, text, record.Filter{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestColumnsThatAreNotUsedMayShareAName(t *testing.T) {
	s := sitetest.New(t)
	for _, unused := range []string{"patient,patient", "fold,fold", "comment,comment"} {
		if row := load(s, "file,note,"+unused+"\na,b,c,d").Rows[0]; row.Cervigram.Note != "b" {
			t.Errorf("%s: got %+v", unused, row)
		}
	}
}

func TestTheMarksInACellHoldForACervigramsOwnFindings(t *testing.T) {
	s := sitetest.New(t)
	s.Add(sitetest.Image{UID: "1.2", Seed: 1}.Cervigram())
	const header = "uid,histology,hpv,swede,note\n"
	load(s, header+"1.2,CIN2,positive,7,seen")
	load(s, header+"1.2,(none),(none),(none),#N/A")
	expectFindings(s, "1.2", record.NamedFindings{"note": {Text: "seen"}})
	load(s, header+"1.2,,,,(none)")
	expectFindings(s, "1.2", nil)
}

func TestAFileIsFoundHoweverItsAccentsAreEncoded(t *testing.T) {
	s := sitetest.New(t)
	addFile(s, sitetest.Image{UID: "1.2", Seed: 1}.Radiograph(), "m\u00fcller.jpg")
	addFile(s, sitetest.Image{UID: "1.3", Seed: 2}.Radiograph(), "rene\u0301.jpg")
	load(s, "file,grade\nmu\u0308ller.jpg,1\nren\u00e9.jpg,2")
	expectFindings(s, "1.2", record.NamedFindings{"grade": number(1)})
	expectFindings(s, "1.3", record.NamedFindings{"grade": number(2)})
}

func TestANumberWithAUnitIsACategoryOnlyIfTheHeadingSaysSo(t *testing.T) {
	s := twoViews(t)
	for _, cell := range []string{"12.5 mm", "3cm", "40 %", "15°"} {
		_, err := loadWithin(s, "file,size\na.jpg,"+cell, record.Filter{})
		if err == nil || !strings.Contains(err.Error(), "unit") {
			t.Errorf("%q: %v", cell, err)
		}
	}
	load(s, "file,screw (category),comment\na.jpg,4 mm,2 cm")
	expectFindings(s, "1.2", record.NamedFindings{"screw": {Category: "4 mm"}, "comment": {Text: "2 cm"}})
}
