package hl7

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"
)

const (
	msh = `MSH|^~\&|RIS|HOSP|AKIN|LAB|20240131120000+0100||ORU^R01|M1|P|2.5`
	pid = "PID|1||P1^^^HOSP^MR~999^^^&1.2.3&ISO^NI||Doe^Jane||19700201"
	obr = "OBR|1||ACC1"
)

func message(segments ...string) []byte { return []byte(strings.Join(segments, "\r") + "\r") }

func read(data []byte) ([]Result, error) {
	m, err := Parse(data, "")
	if err != nil {
		return nil, err
	}
	return m.Results(0)
}

// report returns a message whose OBR has an accession number in OBR-18, and a status.
func report(header, status string, observations ...string) []byte {
	order := "OBR|1|ORDER|FILLER|XR" + strings.Repeat("|", 14) + "ACC1||||20240131113000|||" + status + "|||||||7&Ray&Ann"
	return message(append([]string{header, pid, order}, observations...)...)
}

func TestTheFieldsOfAReportAreRead(t *testing.T) {
	results, err := read(report(msh, "F",
		"OBX|1|ST|113014^DICOM Study^DCM||1.2.3||||||O",
		`OBX|2|FT|IMP||\H\A\N\ \T\ B\F\\S\\R\\E\\.br\caf\XC3A9\ & C:\temp^\.sp\end||||||F`,
		"OBX|3|TX|IMP||one~two||||||F",
		"OBX|4|ED|PDF||^application^pdf^Base64^AAAA||||||F",
	))
	if err != nil || len(results) != 1 {
		t.Fatal(results, err)
	}
	r := results[0]
	if want := "A & B|^~\\\ncafé & C:\\temp\nend\none\ntwo"; r.Text != want {
		t.Errorf("the text is %q", r.Text)
	}
	if r.Accession != "ACC1" || r.Author != "Ann Ray" || r.BirthDate != "19700201" || r.WrittenAt.Minute() != 30 {
		t.Errorf("got %+v", r)
	}
	if r.Patient[0] != (Identifier{ID: "P1", Authority: "HOSP", Type: "MR"}) || r.Patient[1].Authority != "1.2.3" {
		t.Errorf("the patient is %+v", r.Patient)
	}
}

func TestEachReportStaysWithItsOwnPatient(t *testing.T) {
	results, err := read([]byte(strings.Join([]string{
		msh, "PID|1||A", "OBR|1||ACC1", "OBX|1|TX|||first", "OBR|2||ACC1", "OBX|1|TX|||more",
		"PID|2||B", "OBX|1|TX|||about the patient", "OBR|1||ACC1", "OBX|1|TX|||second",
	}, "\n")))
	if err != nil || len(results) != 2 || results[0].Text != "first\n\nmore" || results[1].Text != "second" {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestCharacterSetsAreDecodedBeforeTheMessageIsSplit(t *testing.T) {
	for _, c := range []struct{ name, sent, want string }{
		{name: "8859/1", sent: "gro\xdf", want: "groß"},
		{name: "8859/5", sent: "\xdd\xd5\xe2", want: "нет"},
		{name: "UNICODE UTF-8", sent: "groß", want: "groß"},
		{name: "UTF8", sent: "groß", want: "groß"},
		{name: "ISO-8859-1", sent: "gro\xdf", want: "groß"},
		{name: "windows-1250", sent: "ko\x9c\xe6", want: "kość"},
		// The second bytes of these characters are those of the field separator.
		{name: "BIG-5", sent: "\xa5|", want: "四"},
		{name: "~ISO IR87", sent: "\x1b$BF|\x1b(B", want: "日"},
	} {
		results, err := read(report(msh+"||||||"+c.name, "F", "OBX|1|TX|||"+c.sent+"||||||F"))
		if err != nil || results[0].Text != c.want {
			t.Errorf("%s: got %+v, %v", c.name, results, err)
		}
	}
}

func TestTheStatusesDecideWhatAMessageDoes(t *testing.T) {
	for _, c := range []struct {
		obr25, obx string
		want       Action
	}{
		{obr25: "C", obx: "TX|||new||||||C", want: Replace},
		{obr25: "X", obx: "TX|||cancelled||||||F", want: Withdraw},
		{obr25: "C", obx: "TX|||old||||||W", want: Withdraw},
		{obr25: "F", obx: "TX|||||||||D", want: Withdraw},
		{obr25: "C", obx: "ED|||pdf||||||C", want: Withdraw},
		{obr25: "F", obx: "TX|||||||||U", want: Finalise},
		{obr25: "C", obx: "TX|||addendum||||||B", want: Append},
		{obr25: "C", obx: "TX|KNEE&ADT||addendum||||||C", want: Append},
		{obr25: "A", obx: "TX|||addendum||||||F", want: Amend},
		{obr25: "A", obx: "TX|||a first part||||||P", want: Replace},
	} {
		results, err := read(report(msh, c.obr25, "OBX|1|"+c.obx))
		if err != nil || results[0].Action != c.want {
			t.Errorf("%+v: got %+v, %v", c, results, err)
		}
	}
}

func TestTheAcknowledgementFollowsTheModeAndTheFault(t *testing.T) {
	const obx = "OBX|1|TX|||secret||||||F"
	changed := func(from, to string) []byte { return report(strings.Replace(msh, from, to, 1), "F", obx) }
	for want, data := range map[string][]byte{
		"MSA|AA|M1\r":     report(msh, "F", obx),
		"MSA|CA|M1\r":     report(msh+"|||AL|NE", "F", obx),
		"MSA|CE|M1|":      report(msh+"|||ER|NE", "F"),
		"MSA|CR|M1|":      changed("ORU^R01|M1|P|2.5", "ADT^A01|M1|P|2.5|||AL"),
		"MSA|AR|M1|":      changed("ORU^R01", "ADT^A01"),
		"|202^^HL70357|E": changed("|P|", "|T|"),
		"MSA|AE||":        []byte("secret"),
		"MSA|AE|M1|":      message(msh, obr, obx),
		"segment 5 has":   report(msh, "F", "OBX|1|TX|||no", "secret||||||F"),
		"more than one":   append(report(msh, "F", obx), report(msh, "F", obx)...),
		"than 100 OBR":    message(msh, pid, strings.Repeat(obr+"\r", maxOrders+1)),
		"set MSH-18":      report(msh, "F", "OBX|1|TX|||secret\xdf"),
	} {
		_, err := read(data)
		answer := string(acknowledgement(data, err))
		if !strings.Contains(answer, want) || strings.Contains(answer, "secret") {
			t.Errorf("got %q, want %q", answer, want)
		}
	}
	if answer := acknowledgement(report(msh+"|||NE|NE", "F", obx), nil); answer != nil {
		t.Errorf("unasked, got %q", answer)
	}
	answer := string(acknowledgement(report(msh, "F", obx), errors.New("disk full")))
	if !strings.HasPrefix(answer, `MSH|^~\&|AKIN|LAB|RIS|HOSP|`) || !strings.Contains(answer, "MSA|AR|M1|") {
		t.Errorf("after a failure to store, got %q", answer)
	}
}

func TestAConnectionOutlivesBadBlocksAndOthersAreLimited(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &Server{MaxConnections: 1, MaxBytes: 1000, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)}
	server.Handle = func(_ context.Context, block Block) error { return block.Err }
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx, listener) }()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}

	conn := dial()
	// All four are sent before the first answer is read.
	const end = "\x1c\r"
	oversize := "\x0b" + msh + "\r" + strings.Repeat("x", 5000) + end
	_, _ = io.WriteString(conn, oversize+msh+end+"\x0b"+msh+"\r\x0b"+msh+end+"\x0b"+msh+end)
	answers := bufio.NewReader(conn)
	for _, want := range []string{"MSA|AE|M1|the message is larger", "lacks the start", "second start", "MSA|AA|M1"} {
		answer, err := answers.ReadString(endBlock)
		if err != nil || !strings.Contains(answer, want) {
			t.Errorf("got %q, %v, want %q", answer, err, want)
		}
	}
	if _, err := dial().Read(make([]byte, 1)); err == nil {
		t.Error("a connection beyond the limit stays open")
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func FuzzAnyBytesGetAnAnswerThatIsOneBlock(f *testing.F) {
	f.Add(report(msh, "F", `OBX|1|FT|||a\.br\b\X41\`))
	f.Add([]byte("MSH|^~\\&"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := read(data)
		if answer := acknowledgement(data, err); strings.Count(string(answer), "\r") > 3 {
			t.Errorf("got %q", answer)
		}
	})
}

func TestALineFeedAmongCarriageReturnsDoesNotMoveTextToAnotherPatient(t *testing.T) {
	results, err := read(message(msh, "PID|1||A", obr,
		"OBX|1|TX|||one\ntwo||||||F\nOBX|2|TX|||three||||||F\nPID|2||B\nOBR|1||ACC2", "OBX|1|TX|||of B||||||F"))
	if err != nil || len(results) != 2 || results[0].Text != "one\ntwo\nthree" || results[1].Text != "of B" {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestTheWholeTextIsRead(t *testing.T) {
	for want, segments := range map[string][]string{
		"No fracture.":    {"OBX|1|TX|||No fr", "ADD|act", "ADD|ure.||||||F"},
		"No\nfracture.":   {"OBX|1|tx|||No||||||F", "OBX|2||||fracture.||||||F"},
		"größer":          {`OBX|1|TX|||gr\XC3\\XB6\\XC39F\er||||||F`},
		"Beside a dose.":  {"OBX|1|NM|DAP||||||||X", "OBX|2|TX|||Beside a dose.||||||F"},
		"Before a PDF.":   {"OBX|1|TX|||Before a PDF.||||||F", "OBR|2||ACC1", "OBX|1|ED|||^AP^PDF^Base64^AAAA||||||F"},
		"Under the last.": {"OBR|2||ACC2", "OBX|1|TX|||Under the last.||||||F"},
		"Effusion: None\nIMPRESSION: Old\nfracture": {
			"OBX|1|ST|1^Effusion||None", "OBX|2|TX|2^Impression||IMPRESSION: Old", "OBX|3|TX|2^Impression||fracture",
		},
	} {
		results, err := read(report(msh, "", segments...))
		if err != nil || len(results) != 1 || results[0].Text != want {
			t.Errorf("got %+v, %v, want %q", results, err, want)
		}
	}
}

func TestAReportThatWouldBeCutShortOrGarbledIsRefused(t *testing.T) {
	for _, segments := range [][]string{
		{"OBX|1|TX|||Left: normal | Right: fracture||||||F"},
		{"OBX|1|TX|||Torn:", "ACL||||||F"},
		{"OBX|1|TX|||The first half.||||||F", "DSC|17"},
		{"OBX|1|TX|||<HTML><p>No fracture</p><p>Effusion</p>||||||F"},
		{"OBX|1|TX|||Report||||||F", `OBX|2|FT|||{\E\rtf1 Effusion}||||||F`},
	} {
		if results, err := read(report(msh, "F", segments...)); err == nil {
			t.Errorf("%q is read as %+v", segments, results)
		}
	}
}
