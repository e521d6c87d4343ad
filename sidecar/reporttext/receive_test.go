package reporttext_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext"
	"example.com/akin/sidecar/reporttext/hl7"
)

// message returns an ORU^R01 with one line of text, which has a status in OBX-11.
func message(text, status string) hl7.Block {
	const format = "MSH|^~\\&|RIS||||20240131||ORU^R01|1|P|2.5\rPID|||P\rOBR|1||A1\rOBX|1|TX|||%s||||||%s\r"
	return hl7.Block{Data: fmt.Appendf(nil, format, text, status)}
}

func TestAddendaCannotMakeAReportLargerThanAMessageMayBe(t *testing.T) {
	s := sitetest.New(t)
	s.Config.HL7 = &config.HL7{Archive: sitetest.ArchiveName, MaxMessageKB: 1}
	texts := reporttext.New(s.Config, s.Store)
	receive := func(letter, status string) error {
		_, err := texts.Receive(t.Context(), message(strings.Repeat(letter, 400), status))
		return err
	}
	const final, addendum = "F", "B"
	s.Must(receive("a", final))
	s.Must(receive("b", addendum))

	err := receive("c", addendum)
	fault, refused := errors.AsType[*hl7.Fault](err)
	if !refused || !strings.Contains(fault.Reason, "hl7.max_message_kb") {
		t.Errorf("an addendum past the limit is answered with %v", err)
	}

	// A repeat adds nothing, and a whole new text makes room.
	s.Must(receive("b", addendum))
	s.Must(receive("d", final))
	s.Must(receive("c", addendum))
}

func TestALaterMessageLosesNoSignedText(t *testing.T) {
	// sent is a message's OBR-22 without its date, its OBR-25, its text and its OBX-11.
	type sent struct{ hour, status, text, lineStatus string }
	for want, messages := range map[string][]sent{
		"Final.":              {{"12", "P", "Draft.", "P"}, {"11", "F", "Final.", "F"}},
		"Report.\n\nAddendum": {{"11", "F", "Report.", "F"}, {"12", "A", "Addendum", "F"}},
		"Addendum\nReport.":   {{"11", "F", "Report.", "F"}, {"12", "A", "Addendum~Report.", "F"}},
		"Second part.":        {{"11", "A", "First part.", "F"}, {"12", "A", "Second part.", "F"}},
		"Whole.":              {{"12", "F", "Whole.", "F"}, {"11", "A", "Late part.", "F"}},
	} {
		s := sitetest.New(t)
		s.Config.HL7 = &config.HL7{Archive: sitetest.ArchiveName, MaxMessageKB: 1}
		texts := reporttext.New(s.Config, s.Store)
		for _, m := range messages {
			order := "OBR|1||A1" + strings.Repeat("|", 19) + "20240131" + m.hour + "|||" + m.status
			data := strings.Replace(string(message(m.text, m.lineStatus).Data), "OBR|1||A1", order, 1)
			_, err := texts.Receive(t.Context(), hl7.Block{Data: []byte(data)})
			s.Must(err)
		}
		patient := record.Patient{Issuer: sitetest.ArchiveName, ID: "P"}.Key("")
		stored, err := s.Store.MessageText(t.Context(),
			&record.ReportText{Patient: patient, PatientAlias: patient, Accession: "A1"})
		s.Must(err)
		if stored.Text != want {
			t.Errorf("the report is %q, not %q", stored.Text, want)
		}
	}
}
