package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadReportSettings(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "akin.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestReportTextIsOffUntilConfiguredAndThenOnLoopback(t *testing.T) {
	c, err := loadReportSettings(t, "")
	if err != nil || c.TakesReportText() {
		t.Errorf("by default: %+v, %v", c, err)
	}
	c, err = loadReportSettings(t, "[hl7]")
	if err != nil || c.HL7 == nil || c.HL7.Listen != "127.0.0.1:2575" || c.HL7.Archive != Received {
		t.Errorf("with an empty table: %+v, %v", c, err)
	}
}

func TestUnsafeOrMistakenHL7SettingsAreRefused(t *testing.T) {
	const twoArchives = "[archives.a]\nkind = 'folder'\npath = 'a'\n[archives.b]\nkind = 'folder'\npath = 'b'"
	for settings, want := range map[string]string{
		"listen = ':2575'":                        "needs tls_certificate",
		"listen = ':2575'\nclosed_network = true": "needs senders",
		"accession_field = 'PID-3'":               "accession_field",
		"charset = 'western'":                     "charset",
		"charset = 'UTF-16'":                      "charset",
		"max_message_kb = -1":                     "max_message_kb",
		twoArchives:                               "archive must name",
	} {
		_, err := loadReportSettings(t, "[hl7]\n"+settings)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
