package syslog

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestMain(m *testing.M) { akintest.Main(m) }

func configuration(receiver *testrig.Rsyslog, trusted, own *testrig.Identity) string {
	const format = "[syslog]\naddress = %q\ntls_ca = %q\ntls_certificate = %q\ntls_key = %q\n"
	return fmt.Sprintf(format, receiver.Address, trusted.Certificate, own.Certificate, own.Key)
}

func push(t *testing.T, a *akintest.Akin, seed int) dicomio.Dataset {
	t.Helper()
	image := akintest.Phantom(0, seed)
	if err := akintest.CStore(t, a.DICOM(), "CR1", image); err != nil {
		t.Fatal(err)
	}
	return image
}

// awaitMessage waits for a line that has all of some texts.
func awaitMessage(t *testing.T, receiver *testrig.Rsyslog, texts ...string) {
	t.Helper()
	testrig.Eventually(t, fmt.Sprint("a message with ", texts), func() bool {
		return slices.ContainsFunc(receiver.Lines(), func(line string) bool {
			lacks := func(text string) bool { return !strings.Contains(line, text) }
			return !slices.ContainsFunc(texts, lacks)
		})
	})
}

func awaitTransfer(t *testing.T, receiver *testrig.Rsyslog, image dicomio.Dataset) {
	t.Helper()
	awaitMessage(t, receiver, "85 akin DICOM+RFC3881 ", `csd-code="110104"`, `UserID="CR1"`,
		akintest.UID(image), image.Text(tag.StudyInstanceUID), image.Text(tag.PatientID)+"^^^")
}

func failing(d api.DestinationStatus) bool { return d.Fault != "" && d.Pending > 0 }

func TestRsyslogGetsEveryEntryThroughOutagesAndRestarts(t *testing.T) {
	identity := testrig.NewIdentity(t)
	receiver := testrig.StartRsyslog(t, identity)

	// The receiver refuses this certificate only after the handshake.
	a := akintest.Serve(t, configuration(receiver, identity, testrig.NewIdentity(t)))
	whileRefused := push(t, a, 1)
	a.AwaitDestination("syslog", failing)
	if result := a.Command("doctor"); result.Code == 0 || !strings.Contains(result.Stdout, "syslog.tls_certificate") {
		t.Errorf("the doctor says: %s", result.Stdout)
	}
	a.Stop()
	a.Configure(configuration(receiver, identity, identity))
	a.Start()
	awaitTransfer(t, receiver, whileRefused)

	receiver.Stop(syscall.SIGTERM)
	whileDown := push(t, a, 2)
	a.As("wrong", "GET "+api.Prefix+"/status", nil)
	a.AwaitDestination("syslog", failing)
	a.Stop()
	receiver.Start()
	a.Start()
	awaitTransfer(t, receiver, whileDown)
	awaitMessage(t, receiver, `csd-code="110114"`, `EventOutcomeIndicator="4"`)
	a.AwaitDestination("syslog", func(d api.DestinationStatus) bool { return d.Fault == "" && d.Pending == 0 })
}
