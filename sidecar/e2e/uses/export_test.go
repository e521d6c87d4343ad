package uses

import (
	"bytes"
	"encoding/csv"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

const (
	formulaName = `=HYPERLINK("x")^Zoë`
	// secretText is in every attribute and finding that takes free text.
	secretText = "SECRET"
)

// cohortSite has an old patient with two radiographs and a cervigram in the archive north, and another in south.
type cohortSite struct {
	*akintest.Akin
	first, second, cervix, other dicomio.Dataset
}

func newCohortSite(t *testing.T) *cohortSite {
	s := &cohortSite{
		first:  radiograph(1, "MRN4711", "20230301"),
		second: radiograph(2, "MRN4711", "20240301"),
		other:  radiograph(3, "MRN0815", "20240301"),
	}
	s.cervix, _ = akintest.Cervigram(1)
	s.cervix.Set(tag.PatientID, "MRN4711")
	for _, ds := range []*dicomio.Dataset{&s.first, &s.second} {
		ds.Set(tag.PatientName, formulaName)
		ds.Set(tag.PatientBirthDate, "19330615")
		ds.Set(tag.PatientSex, "F")
		for _, text := range []tag.Tag{tag.AccessionNumber, tag.StationName, tag.SeriesDescription} {
			ds.Set(text, secretText)
		}
	}
	s.second.Set(tag.PatientAge, "097Y")
	s.other.Set(tag.PatientSex, secretText)
	archives := map[string][]dicomio.Dataset{"north": {s.first, s.second, s.cervix}, "south": {s.other}}
	s.Akin = serveFolders(t, akintest.CervigramRule, archives)
	for _, ds := range []dicomio.Dataset{s.first, s.second, s.other} {
		s.Run("correct", akintest.UID(ds), "chest PA")
	}
	findings := api.Findings{Histology: secretText, Note: secretText, Swede: new(7)}
	akintest.Call[api.Record](s.Akin, "PUT /instances/"+akintest.UID(s.cervix)+"/findings", akintest.JSON(t, findings))
	return s
}

// readTable returns the rows of a CSV file, each with its cells by heading.
func readTable(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	must(t, err)
	for _, cells := range lines[1:] {
		row := map[string]string{}
		for n, heading := range lines[0] {
			row[heading] = cells[n]
		}
		rows = append(rows, row)
	}
	return rows
}

func readFile(t *testing.T, elements ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elements...))
	must(t, err)
	return content
}

func TestExport(t *testing.T) {
	s := newCohortSite(t)
	t.Run("nothing identifying gets out", s.testNothingIdentifyingGetsOut)
	t.Run("intervals survive and high ages are pooled", s.testDatesAndAges)
	t.Run("real identifiers need the grant and the flag", s.testRealIdentifiers)
	t.Run("it keeps to the caller's scope and is audited", s.testScopeAndAudit)
	t.Run("working copies go to a folder or a tar file", s.testWorkingCopies)
	t.Run("what is cut short is never saved", s.testCutShort)
	t.Run("a failure breaks the stream off, and damage is told", s.testFailures)
}

func (s *cohortSite) testNothingIdentifyingGetsOut(t *testing.T) {
	secrets := []string{secretText, "secret", "MRN", "Hospital", "Zo", "Phantom", "1933-", "command line", "2024-03-01"}
	for _, ds := range []dicomio.Dataset{s.first, s.second, s.cervix, s.other} {
		secrets = append(secrets, akintest.UID(ds), ds.Text(tag.SeriesInstanceUID), ds.Text(tag.StudyInstanceUID))
	}
	for _, format := range []string{"csv", "jsonl"} {
		table := s.Run("export", "--format", format)
		for _, secret := range secrets {
			if strings.Contains(table, secret) {
				t.Errorf("the %s has %s:\n%s", format, secret, table)
			}
		}
		if strings.Count(table, "true") != 1 || !strings.Contains(table, "cervigram") {
			t.Errorf("the %s is not whole:\n%s", format, table)
		}
	}
	if bundle := s.Try("GET /export?images=true", nil).Body; bytes.Contains(bundle, []byte(akintest.UID(s.first))) {
		t.Error("the tar file has a real UID")
	}

	elsewhere := serveFolders(t, "", map[string][]dicomio.Dataset{"south": {s.other}})
	here := readTable(t, s.Run("export", "--archive", "south"))[0]
	there := readTable(t, elsewhere.Run("export"))[0]
	if here["patient_id"] == there["patient_id"] || here["sop_instance_uid"] == there["sop_instance_uid"] {
		t.Error("two installations give the same pseudonyms")
	}
}

func (s *cohortSite) testDatesAndAges(t *testing.T) {
	rows := readTable(t, s.Run("export", "--archive", "north", "--shows", "chest"))
	if len(rows) != 2 {
		t.Fatalf("got %v", rows)
	}
	later, earlier := rows[0], rows[1]
	to, _ := time.Parse(time.DateOnly, later["study_date"])
	from, _ := time.Parse(time.DateOnly, earlier["study_date"])
	if !from.AddDate(0, 0, 366).Equal(to) || later["patient_id"] != earlier["patient_id"] {
		t.Errorf("the patient's two studies are %v and %v", earlier, later)
	}
	if earlier["age"] != "89" || later["age"] != "90" || later["sex"] != "F" {
		t.Errorf("the ages are %s and %s, and the sex %s", earlier["age"], later["age"], later["sex"])
	}
	if !dicomio.ValidUID(later["sop_instance_uid"]) {
		t.Errorf("%s is no UID", later["sop_instance_uid"])
	}

	one := readTable(t, s.Run("export", "--archive", "north", "--shows", "chest", "--one-per-patient"))
	if len(one) != 1 || one[0]["sop_instance_uid"] != later["sop_instance_uid"] {
		t.Errorf("one image a patient gives %v", one)
	}
	if old := readTable(t, s.Run("export", "--patient", "MRN4711", "--sex", "F", "--age", "90-")); len(old) != 1 {
		t.Errorf("the filters by patient, sex and age give %v", old)
	}
	if none := s.Run("export", "--shows", "knee", "--format", "jsonl"); none != "" {
		t.Errorf("an empty cohort is %q", none)
	}
}

func (s *cohortSite) testRealIdentifiers(t *testing.T) {
	const route = "GET " + api.Prefix + "/export?archive=north&shows=chest"
	if answer := s.As(newToken(s.Akin, "plain"), route+"&identified=true", nil); answer.Status != http.StatusForbidden {
		t.Errorf("without the grant: %d", answer.Status)
	}
	granted := newToken(s.Akin, "granted", "--grant", "names")
	if table := s.As(granted, route, nil).Body; bytes.Contains(table, []byte("MRN")) {
		t.Errorf("without the flag: %s", table)
	}
	row := readTable(t, string(s.As(granted, route+"&identified=true", nil).Body))[0]
	for heading, want := range map[string]string{
		"patient_id":       "MRN4711",
		"patient_name":     "'" + formulaName,
		"sop_instance_uid": akintest.UID(s.second),
		"study_date":       "2024-03-01",
		"age":              "97",
		"accession_number": secretText,
	} {
		if row[heading] != want {
			t.Errorf("%s is %q, want %q", heading, row[heading], want)
		}
	}
}

func (s *cohortSite) testScopeAndAudit(t *testing.T) {
	token := newToken(s.Akin, "northern", "--archive", "north")
	rows := readTable(t, string(s.As(token, "GET "+api.Prefix+"/export", nil).Body))
	if len(rows) != 2 {
		t.Errorf("a reader of north without the grant for cervigrams gets %v", rows)
	}
	var entries []*api.AuditEntry
	testrig.Eventually(t, "the export's own entry", func() bool {
		entries = auditEntries(s.Akin, "northern", "export-cohort")
		return len(entries) == 2
	})
	whole, part := entries[0], entries[1]
	if whole.Status != http.StatusOK || whole.Target != "pseudonyms: complete with 2 images" {
		t.Errorf("the export's entry is %+v", whole)
	}
	if len(part.Images) != 2 || part.Images[0].PatientID != "MRN4711" {
		t.Errorf("the entry of its images is %+v", part)
	}
}

func (s *cohortSite) testWorkingCopies(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "cohort")
	result := s.Command("export", "--images", "--output", folder)
	if result.Code != 0 || !strings.Contains(result.Stderr, "burned into the pixels") {
		t.Fatalf("got %+v", result)
	}
	table := readFile(t, folder, "cohort.csv")
	for _, row := range readTable(t, string(table)) {
		_, err := png.Decode(bytes.NewReader(readFile(t, folder, row["file"])))
		must(t, err)
	}
	if again := s.Command("export", "--images", "--output", folder); again.Code == 0 {
		t.Error("an export was written over another")
	}

	// With no server, the command opens the data folder itself, and gives the same pseudonyms.
	s.Stop()
	s.Run("export", "--images", "--output", folder+".tar")
	s.Start()
	unpacked := t.TempDir()
	testrig.Run(t, "tar", "-xf", folder+".tar", "-C", unpacked)
	if !bytes.Equal(readFile(t, unpacked, "cohort.csv"), table) {
		t.Error("the tar file has another table than the folder")
	}
}

func (s *cohortSite) testCutShort(t *testing.T) {
	// This proxy ends each answer in good order, where a row or a file ends.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := s.As(s.Token, "GET "+r.URL.RequestURI(), nil).Body
		end := bytes.LastIndexByte(whole[:len(whole)-1], '\n') + 1
		if r.URL.Query().Get("images") == "true" {
			end = bytes.LastIndex(whole, []byte(api.CohortSummaryFile))
		}
		_, _ = w.Write(whole[:end])
	}))
	defer proxy.Close()

	for name, flags := range map[string][]string{"a.csv": nil, "a.jsonl": nil, "a.tar": {"--images"}, "a": {"--images"}} {
		folder := t.TempDir()
		args := slices.Concat([]string{"export", "--server", proxy.URL, "--output", filepath.Join(folder, name)}, flags)
		result := akintest.Command(t, args...)
		left, err := os.ReadDir(folder)
		must(t, err)
		if result.Code != 1 || !strings.Contains(result.Stderr, "incomplete") || len(left) > 0 {
			t.Errorf("%s: got %+v, and %v is left", name, result, left)
		}
	}
}

// workingCopyOfLastRow returns the path of the working copy that an export reads last.
func (s *cohortSite) workingCopyOfLastRow(t *testing.T) (found string) {
	folder := filepath.Join(t.TempDir(), "cohort")
	s.Run("export", "--images", "--output", folder)
	rows := readTable(t, string(readFile(t, folder, "cohort.csv")))
	wanted := readFile(t, folder, rows[len(rows)-1]["file"])
	must(t, filepath.WalkDir(filepath.Join(s.Data(), "images"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Equal(readFile(t, path), wanted) {
			found = path
		}
		return err
	}))
	return found
}

func (s *cohortSite) testFailures(t *testing.T) {
	// A link to itself cannot be opened, which Akin takes for an outage of the storage.
	path := s.workingCopyOfLastRow(t)
	must(t, os.Remove(path))
	must(t, os.Symlink(path, path))

	request, err := http.NewRequest(http.MethodGet, s.URL+api.Prefix+"/export?images=true", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+newToken(s.Akin, "unlucky", "--grant", "cervigrams"))
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the answer has the status %d, and ends with %v", response.StatusCode, err)
	}
	entry := auditEntries(s.Akin, "unlucky", "export-cohort")[0]
	if entry.Status != http.StatusInternalServerError || !strings.Contains(entry.Target, "broken off") {
		t.Errorf("the audit log has %+v", entry)
	}

	s.Stop()
	folder := filepath.Join(t.TempDir(), "cohort")
	if result := s.Command("export", "--images", "--output", folder); result.Code != 1 {
		t.Errorf("without a server: %+v", result)
	}

	must(t, os.Remove(path))
	result := s.Command("export", "--images", "--output", folder)
	rows := readTable(t, string(readFile(t, folder, "cohort.csv")))
	if result.Code != 3 || rows[len(rows)-1]["file"] != "" {
		t.Errorf("with a missing working copy: %+v, %v", result, rows)
	}
}
