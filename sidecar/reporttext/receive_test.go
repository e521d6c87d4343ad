package reporttext_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/sitetest"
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
