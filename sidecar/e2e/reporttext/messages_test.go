package reporttext

import (
	"crypto/tls"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/config"
)

func TestAReportFromAnIndependentLibraryIsSearchedWithThePicture(t *testing.T) {
	s := serve(t, "")
	query := radiograph("1.1", "P1", "A1")
	s.add(query)
	s.add(radiograph("1.2", "P2", "A2"))
	s.add(radiograph("1.3", "P3", "A3"))
	const text = "Heart & lungs | groß.\nSmall left effusion.\nImpression: Heart failure."
	akintest.SendWithPythonHL7(t, s.HL7(), oru{Patient: "P2", Accession: "A2", Text: text})
	akintest.SendWithPythonHL7(t, s.HL7(), oru{Patient: "P3", Accession: "A3", Text: "No effusion."})
	s.expectText("1.2", "final: "+text)

	const match = "1.2 Small left effusion."
	for _, c := range []struct {
		route, want string
		body        []byte
	}{
		{route: "GET /instances/1.1/similar?says=effusions", want: match},
		{route: "POST /search?says=effusion", body: akintest.Encode(t, query), want: match},
		{route: "GET /instances/1.1/similar", want: "1.2 Heart failure. | 1.3 No effusion."},
		{route: "GET /instances", want: "1.1 | 1.2 | 1.3"},
	} {
		if got := s.found(s.Try(c.route, c.body)); got != c.want {
			t.Errorf("%s finds %q, want %q", c.route, got, c.want)
		}
	}
	s.expectListed(`"left" (EFFUSION*)'`, match)
	s.expectListed("effusion OR fracture", "")
	s.expectListed("effus*", "")
	s.expectListed("no effusion", "status 400")
	s.expectListed("%", "status 400")
	for _, command := range []string{"search 1.1 --says effusion", "list --says left", "show 1.2"} {
		out := s.Run(strings.Fields(command)...)
		if !strings.Contains(out, "Small left effusion.") || strings.Contains(out, "No effusion") {
			t.Errorf("%s prints %s", command, out)
		}
	}
}

func TestTextLandsOnlyOnItsOwnPatientWheneverTheImagesCome(t *testing.T) {
	s := serve(t, "assigning_authority = 'HOSP'")
	s.send(oru{Patient: "9^^^STATE^NI~P1^^^HOSP^MR", Accession: "A1", BirthDate: "19700201", Text: "Effusion."}, "AA")
	s.send(oru{Patient: "P1^^^ELSEWHERE^MR", Accession: "A1", Text: "Fracture."}, "AE")
	if status := s.Status().ReportText; status.Unmatched != 1 || !strings.Contains(status.LastRefusal, "PID-3") {
		t.Errorf("the status is %+v", status)
	}
	s.Stop()
	s.Start()

	with := func(uid string, attribute tag.Tag, value string) {
		object := radiograph(uid, "P1", "A1")
		object.Set(attribute, value)
		s.add(object)
	}
	with("1.1", tag.PatientBirthDate, "19700201")
	with("1.2", tag.IssuerOfPatientID, "HOSP")
	with("1.3", tag.IssuerOfPatientID, "ELSEWHERE")
	with("1.4", tag.PatientID, "9")
	with("1.5", tag.AccessionNumber, "A2")
	with("1.6", tag.PatientBirthDate, "19811111")
	s.expectListed("effusion", "1.1 Effusion. | 1.2 Effusion.")
	if out := s.Run("status"); !strings.Contains(out, "wait for their images: 0") {
		t.Errorf("the status is %s", out)
	}

	// The image turns out to be another patient's.
	with("1.1", tag.PatientID, "P2")
	s.expectText("1.1", "")
	s.expectListed("effusion", "1.2 Effusion.")
}

func TestALaterReportReplacesAnEarlierAndARepeatChangesNothing(t *testing.T) {
	s := serve(t, "")
	s.add(radiograph("1.1", "P1", "A1"))
	preliminary := oru{ControlID: "1", Status: "P", Text: "Effusion."}
	corrected := oru{ControlID: "3", Status: "C", Time: "202401311200", Text: "Fracture."}
	for _, step := range []struct {
		report oru
		want   string
	}{
		{report: preliminary, want: "preliminary: Effusion."},
		{report: oru{LineStatus: "U"}, want: "final: Effusion."},
		{report: corrected, want: "corrected: Fracture."},
		{report: preliminary, want: "corrected: Fracture."},
		{report: oru{Time: "202401311100", Text: "Late."}, want: "corrected: Fracture."},
		{report: oru{Status: "C", LineStatus: "B", Text: "Healed."}, want: "corrected: Fracture.\n\nHealed."},
		{report: oru{Status: "X"}, want: ""},
		{report: corrected, want: ""},
	} {
		step.report.Patient = "P1"
		step.report.Accession = "A1"
		s.send(step.report, "AA")
		s.expectText("1.1", step.want)
	}
	s.expectListed("fracture", "")
	s.expectListed("effusion", "")
}

func TestAnAddendumIsARepeatOnlyIfTheReportHasItsWholeLines(t *testing.T) {
	s := serve(t, "")
	s.add(radiograph("1.1", "P1", "A1"))
	s.send(oru{Patient: "P1", Accession: "A1", Text: "Kein Pneumothorax."}, "AA")
	addendum := oru{Patient: "P1", Accession: "A1", Status: "C", LineStatus: "B", Text: "Pneumothorax."}
	s.send(addendum, "AA")
	s.send(addendum, "AA")
	s.expectText("1.1", "corrected: Kein Pneumothorax.\n\nPneumothorax.")
}

func TestWhatIsNotStoredGetsANAKAndLosesNothing(t *testing.T) {
	s := serve(t, "max_message_kb = 1\nsenders = ['RIS']")
	s.add(radiograph("1.1", "P1", "A1"))
	s.send(oru{Patient: "P1", Accession: "A1", Text: "Effusion."}, "AA")

	correction := oru{Patient: "P1", Accession: "A1", Status: "C", Text: "Fracture."}
	for name, message := range map[string]string{
		"oversize":            correction.Message() + "NTE|1||" + strings.Repeat("x", 100_000),
		"not HL7":             "Fracture.",
		"a broken second OBR": correction.Message() + "OBR|2\r",
		"another sender":      strings.Replace(correction.Message(), "RIS", "LAB", 1),
	} {
		if code := akintest.SendHL7(t, s.HL7(), message); code != "AE" {
			t.Errorf("%s: got %q", name, code)
		}
	}

	db, err := sql.Open("sqlite", filepath.Join(s.Data(), "akin.db")+"?_pragma=busy_timeout(30000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	execute := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	execute(`CREATE TRIGGER fault BEFORE INSERT ON report_texts BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	s.send(correction, "AR")
	s.expectListed("effusion", "1.1 Effusion.")
	execute(`DROP TRIGGER fault`)
	s.send(correction, "AA")
	s.expectListed("fracture", "1.1 Fracture.")

	if audit := string(s.Try("GET /audit-log", nil).Body); strings.Count(audit, "hl7-message") != 7 {
		t.Errorf("the audit log is %s", audit)
	}
	if out := s.Command("doctor").Stdout; !strings.Contains(out, "hl7 port") {
		t.Errorf("the doctor says %s", out)
	}
}

func TestThePortAsksForACertificate(t *testing.T) {
	identity := testrig.NewIdentity(t)
	const settings = "tls_certificate = %[1]q\ntls_key = %[2]q\ntls_ca = %[1]q"
	s := serve(t, fmt.Sprintf(settings, identity.Certificate, identity.Key))
	cfg, err := config.Load(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	report := oru{Patient: "P1", Accession: "A1", Text: "Effusion."}
	sendWith := func(settings *tls.Config) string {
		conn, err := tls.Dial("tcp", s.HL7(), settings)
		if err != nil {
			return ""
		}
		defer conn.Close()
		return akintest.ExchangeHL7(conn, report.Message())
	}
	s.send(report, "")
	known := cfg.HL7.ClientTLS()
	if code := sendWith(&tls.Config{RootCAs: known.RootCAs}); code != "" {
		t.Errorf("without a certificate, got %q", code)
	}
	if code := sendWith(known); code != "AA" {
		t.Errorf("with a certificate, got %q", code)
	}
}
