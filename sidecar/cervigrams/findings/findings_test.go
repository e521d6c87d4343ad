package findings

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

func TestTheWayATableIsSavedChangesNothing(t *testing.T) {
	wanted := Row{
		Image:    "1.2.3",
		Findings: record.Findings{Histology: "CIN2", HPV: "positive 16 18", Swede: new(7), Note: "a, b"},
		Stage:    new(cervigram.AceticAcid),
	}
	for _, text := range []string{
		"sop_instance_uid,histology,hpv,swede_score,note,stage\n1.2.3,CIN2,positive 16 18,7,\"a, b\",acetic_acid\n",
		"\ufeffClinic list\r\n\r\nSOP Instance UID;Histology;HPV status;Swede;Notes;Stage;Other\r\n" +
			"1.2.3;cin II;HPV18, HPV16;7,0;a, b;Acetic acid;x\r\n;;;\r\n",
	} {
		rows, err := ReadTable(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		rows[0].Line = 0
		if len(rows) != 1 || !cmp.Equal(rows[0], wanted) {
			t.Errorf("%q gives %+v", text, rows)
		}
	}
}

func TestADoubtfulCellIsNotGuessedAt(t *testing.T) {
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
		if _, err := ReadTable(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAGenotypeIsNotFoundInsideAnother(t *testing.T) {
	for wanted, admitted := range map[string]bool{
		"positive":    true,
		"positive 16": true,
		"positive 6":  false,
		"negative":    false,
	} {
		f := Filter{HPV: []string{wanted}}
		if f.Admits(&record.Findings{HPV: "positive 16 18"}) != admitted || f.Admits(&record.Findings{}) {
			t.Errorf("the filter %q", wanted)
		}
	}
}

func TestColumnsThatAreNotUsedMayShareAName(t *testing.T) {
	for _, unused := range []string{"patient,patient", "fold,fold", "comment,comment"} {
		rows, err := ReadTable(strings.NewReader("file,note," + unused + "\na,b,c,d"))
		if err != nil || rows[0].Note != "b" {
			t.Errorf("%s: got %+v, %v", unused, rows, err)
		}
	}
}
