package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rsyslogProgram is where Debian's package puts the program.
const rsyslogProgram = "/usr/sbin/rsyslogd"

// rsyslogConfig takes the certificate, the key, the port and the output file.
const rsyslogConfig = `global(
	DefaultNetstreamDriverCAFile=%[1]q DefaultNetstreamDriverCertFile=%[1]q DefaultNetstreamDriverKeyFile=%[2]q)
module(load="imtcp" StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="x509/certvalid")
template(name="line" type="string" string="%%pri%% %%app-name%% %%msgid%% %%msg%%\n")
ruleset(name="audit") { action(type="omfile" file=%[4]q template="line") }
input(type="imtcp" address="127.0.0.1" port="%[3]d" ruleset="audit")
action(type="omfile" file="/dev/stderr")
`

// Rsyslog is a real syslog receiver, which takes TLS from those who show its own certificate.
type Rsyslog struct {
	*Process
	Address string

	t          testing.TB
	configPath string
	outputPath string
}

// StartRsyslog starts a receiver.
func StartRsyslog(t testing.TB, identity *Identity) *Rsyslog {
	t.Helper()
	require(t, "Debian's packages rsyslog and rsyslog-gnutls", func() error {
		drivers, _ := filepath.Glob("/usr/lib/*/rsyslog/lmnsd_gtls.so")
		if len(drivers) == 0 {
			return os.ErrNotExist
		}
		return checkOutput([]string{rsyslogProgram, "-v"}, "rsyslogd")
	})
	dir := t.TempDir()
	port := FreePort(t)
	r := &Rsyslog{Address: fmt.Sprint("127.0.0.1:", port), t: t, outputPath: filepath.Join(dir, "messages")}
	config := fmt.Appendf(nil, rsyslogConfig, identity.Certificate, identity.Key, port, r.outputPath)
	r.configPath = WriteFile(t, dir, "rsyslog.conf", config)
	r.Start()
	return r
}

// Start starts the receiver again after [Process.Stop], and waits until it listens.
func (r *Rsyslog) Start() {
	r.t.Helper()
	r.Process = Start(r.t, nil, rsyslogProgram, "-n", "-i", "NONE", "-f", r.configPath)
	AwaitPort(r.t, r.Address)
}

// Lines returns the messages so far. Each has its priority, application, message ID and text, with spaces between.
func (r *Rsyslog) Lines() []string {
	content, _ := os.ReadFile(r.outputPath)
	return strings.Split(string(content), "\n")
}
