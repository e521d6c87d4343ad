package uses

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

// queriedPACS is an Orthanc that answers C-FIND and QIDO-RS.
type queriedPACS struct {
	*testrig.Orthanc
	t    *testing.T
	port int
}

// find returns the patients who have a report whose description matches a pattern, by findscu.
func (p queriedPACS) find(pattern string) (patients []string) {
	answers := p.t.TempDir()
	testrig.Run(p.t, "findscu", "-S", "-aet", "AKIN", "-aec", "ORTHANC", "-X", "-od", answers,
		"-k", "QueryRetrieveLevel=SERIES", "-k", "Modality=SR", "-k", "SeriesDescription="+pattern, "-k", "PatientID",
		"127.0.0.1", strconv.Itoa(p.port))
	files, err := filepath.Glob(filepath.Join(answers, "*"))
	must(p.t, err)
	for _, path := range files {
		file, err := os.ReadFile(path)
		must(p.t, err)
		patients = append(patients, akintest.Parse(p.t, file).Text(tag.PatientID))
	}
	return patients
}

// qido is [queriedPACS.find] by QIDO-RS.
func (p queriedPACS) qido(pattern string) (patients []string) {
	var series []dicomweb.Attributes
	// Orthanc does not decode the escapes in a query, so the wildcard for one character stands for a space.
	p.Do("GET", "/dicom-web/series?Modality=SR&SeriesDescription="+strings.ReplaceAll(pattern, " ", "?"), nil, &series)
	for _, attributes := range series {
		patients = append(patients, attributes.Text(tag.PatientID))
	}
	return patients
}

func (p queriedPACS) expect(pattern string, patients ...string) {
	p.t.Helper()
	for protocol, found := range map[string][]string{"C-FIND": p.find(pattern), "QIDO-RS": p.qido(pattern)} {
		slices.Sort(found)
		if !slices.Equal(found, patients) {
			p.t.Errorf("%s for %s finds %q, want %q", protocol, pattern, found, patients)
		}
	}
}

func TestThePACSFindsReportsByTheirTagInWords(t *testing.T) {
	testrig.Tool(t, "findscu")
	pacs := queriedPACS{t: t, port: testrig.FreePort(t)}
	pacs.Orthanc = testrig.StartOrthanc(t, testrig.OrthancNode(pacs.port, testrig.FreePort(t), nil))
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\nwrite_reports = true\n", pacs.URL))

	codes := map[string]string{
		"chest":   "1123-110-500-000",
		"femur":   "1121-120-953-700",
		"forearm": "1121-120-433-700",
		"hand":    "1121-110-414-700",
		"lateral": "1123-211-500-000",
		"lungs":   "1123-120-520-000",
		"patella": "1121-230-941-700",
		"ribs":    "1121-120-514-700",
		"tibia":   "1121-220-934-700",
	}
	uids := map[string]string{}
	for patient := range codes {
		// Every header claims a chest.
		ds := radiograph(len(uids), patient, "20250101")
		ds.Set(tag.SeriesDescription, "Chest PA")
		pacs.Store(akintest.Encode(t, ds))
		uids[patient] = akintest.UID(ds)
	}
	a.Settle("main", len(codes))
	for patient, code := range codes {
		a.Run("correct", uids[patient], code)
	}
	a.Settle("main", len(codes))

	pacs.expect("*Chest*", "chest", "lateral", "lungs", "ribs")
	pacs.expect("*Chest Frontal*", "chest", "lungs")
	pacs.expect("*Femur*", "femur")
	pacs.expect("*Tibia*", "tibia")
	pacs.expect("*Knee*", "patella")
	pacs.expect("*Left Hand*", "hand")
	// The IRMA code calls this forearm "near the wrist".
	pacs.expect("*Wrist*")

	for _, file := range pacs.Reports() {
		report := akintest.Parse(t, file)
		site := report.Item(tag.SeriesDescriptionCodeSequence)
		const thigh = "68367000"
		if report.Text(tag.PatientID) == "femur" && site.Text(tag.CodeValue) != thigh {
			t.Errorf("the coded site is %q", site.Text(tag.CodeValue))
		}
	}

	// Akin deletes nothing in an archive, so a superseded report is still found. Its successor has a higher version.
	a.Run("correct", uids["chest"], "abdomen AP")
	a.Run("correct", uids["lungs"], "--withdraw")
	a.Settle("main", len(codes))
	pacs.expect("*Chest*", "chest", "lateral", "lungs", "ribs")
	pacs.expect("*Abdomen*", "chest")
	pacs.expect("*withdrawn tag*", "lungs")
	pacs.expect("Akin* v2: *", "chest", "lungs")
}
