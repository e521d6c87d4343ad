package reporttext

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// rareWord is in no file but for a report.
const rareWord = "zygomaticolith"

func TestTextIsOnlyForThoseWithTheGrantAndInNoExportOrLog(t *testing.T) {
	s := serve(t, "")
	s.add(radiograph("1.1", "P1", "A1"))
	s.add(radiograph("1.2", "P2", "A2"))
	changesBefore := s.Try("GET /changes", nil).Body
	s.send(oru{Patient: "P2", Accession: "A2", Text: "A " + rareWord + "."}, "AA")
	token := func(name string, grants ...string) string {
		holder := api.Holder{Name: name, Role: "admin", Grants: grants}
		return akintest.Call[api.Token](s.Akin, "POST /tokens", akintest.JSON(t, holder)).Secret
	}
	with, without := token("with", "report_text"), token("without", "names", "cervigrams")

	for _, path := range []string{"/instances/1.2", "/instances/1.1/similar", "/instances?says=" + rareWord, "/status"} {
		route := "GET " + api.Prefix + path
		tells := func(token string) bool {
			body := string(s.As(token, route, nil).Body)
			return strings.Contains(body, rareWord) || strings.Contains(body, `"report_text"`)
		}
		if !tells(with) || tells(without) {
			t.Errorf("%s tells with the grant: %v; without: %v", path, tells(with), tells(without))
		}
	}
	for _, path := range []string{"/instances", "/instances.csv", "/instances/1.1/similar"} {
		if got := s.found(s.As(without, "GET "+api.Prefix+path+"?says="+rareWord, nil)); got != "status 403" {
			t.Errorf("%s without the grant: %s", path, got)
		}
	}

	for name, content := range map[string]string{
		"the export":    string(s.Try("GET /instances.csv?says="+rareWord, nil).Body),
		"the CSV list":  s.Run("list", "--says", rareWord, "--format", "csv"),
		"the CSV case":  s.Run("show", "1.2", "--format", "csv"),
		"the JSON list": s.Run("list", "--format", "json"),
		"the audit log": string(s.Try("GET /audit-log", nil).Body),
		"the log":       s.Log.String(),
	} {
		if strings.Contains(content, rareWord) {
			t.Errorf("%s has the text: %s", name, content)
		}
	}
	if changes := s.Try("GET /changes", nil).Body; !bytes.Equal(changes, changesBefore) {
		t.Errorf("the report shows among the changes: %s", changes)
	}
}

func expectNoTrace(t *testing.T, data string) {
	t.Helper()
	err := filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, _ := os.ReadFile(path)
		// The index may hold a word without the letters that it shares with the one before.
		if bytes.Contains(content, []byte(rareWord[3:])) {
			t.Errorf("%s has the text", path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestForgettingTellsOfAReportThatStaysUnderAnotherIssuer(t *testing.T) {
	s := serve(t, "")
	image := radiograph("1.1", "P1", "A1")
	image.Set(tag.IssuerOfPatientID, "HOSP")
	s.add(image)
	otherIssuers := func() []string {
		return akintest.Call[api.Erasure](s.Akin, "POST /forget", []byte(`{"patient_id":"P1"}`)).OtherIssuers
	}

	s.send(oru{Patient: "P1^^^HOSP", Accession: "A1", Text: "Effusion."}, "AA")
	if issuers := otherIssuers(); len(issuers) > 0 {
		t.Errorf("the report would be erased, and yet the other issuers are %q", issuers)
	}
	s.send(oru{Patient: "P1", Accession: "A2", Text: "Fracture."}, "AA")
	if issuers := otherIssuers(); !slices.Equal(issuers, []string{"imported"}) {
		t.Errorf("a report would stay, and the other issuers are %q", issuers)
	}
}

func TestForgettingErasesTextAndABackupCarriesTheRest(t *testing.T) {
	s := serve(t, "")
	s.add(radiograph("1.1", "P1", "A1"))
	s.add(radiograph("1.2", "P2", "A2"))
	withImages := oru{Patient: "P1^^^HOSP", Accession: "A1", Text: rareWord}
	withoutImages := oru{Patient: "P3", Accession: "A3", Text: rareWord}
	s.send(withImages, "AA")
	s.send(withoutImages, "AA")
	s.send(oru{Patient: "P2", Accession: "A2", Text: "Effusion."}, "AA")
	backup := filepath.Join(t.TempDir(), "backup")
	s.Run("backup", backup)

	s.Run("forget", "P1", "--yes")
	s.Run("forget", "P3", "--yes")
	expectNoTrace(t, s.Data())
	s.send(withImages, "AA")
	s.send(withoutImages, "AA")
	expectNoTrace(t, s.Data())

	s.Stop()
	earlier := s.Data() + "-earlier"
	if err := os.Rename(s.Data(), earlier); err != nil {
		t.Fatal(err)
	}
	s.Run("restore", backup, "--ledger", filepath.Join(earlier, "ledger"))
	s.Start()
	s.expectListed("effusion", "1.2 Effusion.")
	expectNoTrace(t, s.Data())
}
