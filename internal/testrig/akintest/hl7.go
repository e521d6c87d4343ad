package akintest

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
)

// ORU describes a radiologist's report as an HL7 message.
type ORU struct {
	// Patient is PID-3.
	Patient, Accession, Text string
	// Status is OBR-25, by default F. LineStatus is OBX-11, by default the same.
	Status, LineStatus string
	// Time is MSH-7. ControlID is new for each message, unless it is given.
	Time, ControlID, BirthDate string
}

// Message returns the message, without the framing.
func (o ORU) Message() string {
	status := cmp.Or(o.Status, "F")
	return strings.Join([]string{
		`MSH|^~\&|RIS|HOSP|AKIN||` + o.Time + "||ORU^R01|" + cmp.Or(o.ControlID, rand.Text()) + "|P|2.5.1",
		"PID|1||" + o.Patient + "||||" + o.BirthDate,
		"OBR|1" + strings.Repeat("|", 17) + o.Accession + strings.Repeat("|", 7) + status,
		"OBX|1|TX|18748-4||" + o.Text + "||||||" + cmp.Or(o.LineStatus, status),
	}, "\r") + "\r"
}

// hl7Address matches the line of the log that tells of the HL7 port. Its group is the address.
var hl7Address = regexp.MustCompile(`taking HL7 messages.*?address\W+([^\s"]+)`)

// HL7 returns the host and port of the HL7 port, as the last start has logged them.
func (a *Akin) HL7() string {
	a.t.Helper()
	logged := hl7Address.FindAllStringSubmatch(a.Log.String(), -1)
	if logged == nil {
		a.t.Fatal("Akin has no HL7 port")
	}
	return logged[len(logged)-1][1]
}

// SendHL7 sends a message on a connection of its own, and returns MSA-1 of the answer.
func SendHL7(t testing.TB, address, message string) string {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	return ExchangeHL7(conn, message)
}

// ExchangeHL7 sends a message, and returns MSA-1 of the answer, or "" if none comes.
func ExchangeHL7(conn net.Conn, message string) string {
	if _, err := io.WriteString(conn, "\x0b"+message+"\x1c\r"); err != nil {
		return ""
	}
	answer, _ := bufio.NewReader(conn).ReadString('\x1c')
	_, fields, _ := strings.Cut(answer, "\rMSA|")
	code, _, _ := strings.Cut(fields, "|")
	return code
}

// sendWithPythonHL7 has python-hl7 build and escape a message, send it, and check the answer.
const sendWithPythonHL7 = `
import sys, hl7, hl7.client
address, patient, accession, text = sys.argv[1:]
message = hl7.parse("MSH|^~\\&|\rPID|1\rOBR|1\rOBX|1")
control_id = hl7.generate_message_control_id()
for key, value in {
    "MSH.F3": "RIS", "MSH.F7": "20240131120000", "MSH.F9.R1.C1": "ORU", "MSH.F9.R1.C2": "R01", "MSH.F10": control_id,
    "MSH.F11": "P", "MSH.F12": "2.5.1", "MSH.F18": "8859/1",
    "PID.F3.R1.C1": patient, "PID.F3.R1.C4": "HOSP", "PID.F3.R1.C5": "MR", "OBR.F18": accession, "OBR.F25": "F",
    "OBX.F2": "FT", "OBX.F5": message.escape(text.replace("\n", "\r")), "OBX.F11": "F",
}.items():
    message[key] = value
host, port = address.rsplit(":", 1)
with hl7.client.MLLPClient(host, int(port), encoding="latin-1") as client:
    answer = hl7.parse(client.send_message(message).strip(b"\x0b\x1c\r"))
assert (answer["MSA.F1"], answer["MSA.F2"], answer["MSH.F9"]) == ("AA", control_id, "ACK"), repr(answer)
`

// SendWithPythonHL7 sends a final report with an independent library. It must be accepted.
func SendWithPythonHL7(t testing.TB, address string, report ORU) {
	t.Helper()
	python := testrig.Python(t, "hl7")
	testrig.Run(t, python, "-c", sendWithPythonHL7, address, report.Patient, report.Accession, report.Text)
}

// TextReport returns a Basic Text SR in the study of an image, which supersedes the reports given.
func TextReport(image dicomio.Dataset, findings string, predecessors ...dicomio.Dataset) dicomio.Dataset {
	item := func(relationship, valueType, code, meaning string) dicomio.Dataset {
		var concept, item dicomio.Dataset
		concept.Set(tag.CodeValue, code)
		concept.Set(tag.CodingSchemeDesignator, "DCM")
		concept.Set(tag.CodeMeaning, meaning)
		if relationship != "" {
			item.Set(tag.RelationshipType, relationship)
		}
		item.Set(tag.ValueType, valueType)
		item.Set(tag.ConceptNameCodeSequence, concept)
		return item
	}
	device := item("HAS OBS CONTEXT", "TEXT", "121013", "Device Observer Name")
	device.Set(tag.TextValue, "Dictaphone")
	finding := item("CONTAINS", "TEXT", "121071", "Finding")
	finding.Set(tag.TextValue, findings)
	section := item("CONTAINS", "CONTAINER", "121070", "Findings")
	section.Set(tag.ContentSequence, finding)

	report := item("", "CONTAINER", "111400", "Imaging Report")
	report.Set(tag.ContentSequence, device, section)
	report.Copy(image, tag.PatientID, tag.PatientName, tag.StudyInstanceUID, tag.StudyDate)
	report.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.88.11")
	report.Set(tag.SOPInstanceUID, dicomio.NewUID())
	report.Set(tag.SeriesInstanceUID, dicomio.NewUID())
	report.Set(tag.Modality, "SR")
	report.Set(tag.VerificationFlag, "VERIFIED")
	for _, predecessor := range predecessors {
		var study, series, instance dicomio.Dataset
		instance.Set(tag.ReferencedSOPInstanceUID, UID(predecessor))
		series.Set(tag.ReferencedSOPSequence, instance)
		study.Set(tag.ReferencedSeriesSequence, series)
		report.Set(tag.PredecessorDocumentsSequence, study)
	}
	return report
}
