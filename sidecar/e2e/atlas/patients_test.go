package atlas

import (
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

func TestFilesOfTwoPatientsThatShareAUIDGetNoneOfTheirRowsFindings(t *testing.T) {
	a := akintest.Serve(t, "")
	folder := t.TempDir()
	for seed, name := range []string{"a.dcm", "b.dcm"} {
		object := akintest.Phantom(0, seed)
		object.Set(tag.SOPInstanceUID, "1.2.3")
		testrig.WriteFile(t, folder, name, akintest.Encode(t, object))
	}
	table := testrig.WriteFile(t, folder, "table.csv", []byte("file,grade,side\na.dcm,4,\nb.dcm,,left"))

	result := a.Command("import", "--table", table)
	if result.Code != 3 || !strings.Contains(result.Stderr, "has the UID of another") {
		t.Errorf("the import ends with %+v", result)
	}
	if found := a.Record("1.2.3").Findings; len(found) > 0 {
		t.Errorf("the image that is left has the findings %v", found)
	}
}

func TestATableWithOneIDUnderTwoIssuersImportsNothing(t *testing.T) {
	a := newAtlas(t, 2)
	table := a.table("file,patient,issuer\n1.jpg,7,north\n2.jpg,7,south")
	result := a.Command("import", "--cervigram", "--table", table)
	if result.Code != 1 || !strings.Contains(result.Stderr, "line 3: line 2 has the same patient ID") {
		t.Errorf("the import ends with %+v", result)
	}
}
