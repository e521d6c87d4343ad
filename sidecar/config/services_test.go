package config

import (
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

func TestMistakesAboutCommitmentSyslogAndStreamsAreNamed(t *testing.T) {
	const (
		archive  = "[archives.m]\nkind = 'dimse'\nurl = 'dicom://pacs:104'\nae_title = 'PACS'\n"
		modality = "[[dicom.modalities]]\nae_title = 'CR1'\nurl = 'dicom://cr1:104'\n"
	)
	for text, want := range map[string]string{
		archive + "commitment = 'yes'":                                       "commitment is",
		"[archives.m]\nkind = 'folder'\npath = '.'\ncommitment = 'required'": `for the kind "dimse"`,
		modality + modality:                                                  "an earlier table",
		"[dicom]\ncallers = ['CR2']\n" + modality:                            "may not call",
		"[[dicom.modalities]]\nae_title = 'CR1'\nurl = 'cr1:104'":            "url must be like",
		"[syslog]":                               "address is",
		"[syslog]\naddress = 'audit'":            "address is",
		"[syslog]\naddress = 'tls://audit:6514'": "address is",
		"[nats]\nevents_mb = -1":                 "events_mb",
	} {
		_, err := Load(testrig.WriteFile(t, t.TempDir(), "akin.toml", []byte(text)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
