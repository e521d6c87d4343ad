package config

import (
	"strings"
	"testing"
)

const twoArchives = "[archives.a]\nkind = 'folder'\npath = 'a'\nsenders = ['CR1']\n" +
	"[archives.b]\nkind = 'folder'\npath = 'b'\n"

func TestUnsafeDICOMSettingIsRefused(t *testing.T) {
	const dimse = "[archives.m]\nkind = 'dimse'\n"
	const byMove = dimse + "url = 'dicom://p:1'\nae_title = 'P'\nretrieve = 'move'\n"
	for text, want := range map[string]string{
		"[dicom]\nlisten = ':104'\ncallers = ['CR1']":     "needs tls_certificate",
		"[dicom]\nlisten = ':104'\nclosed_network = true": "needs callers",
		"[dicom]\nae_title = 'SEVENTEEN_LETTERS'":         "1 to 16",
		twoArchives + "senders = ['CR1']":                 "belongs to both",
		twoArchives + "[dicom]\ncallers = ['CR2']":        "senders of one",
		dimse + "url = 'pacs:104'\nae_title = 'P'":        "dicom://",
		dimse + "url = 'dicom://pacs:104'":                "ae_title",
		byMove + "[dicom]\nlisten = ''":                   "needs listen",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestEverySenderHasOneArchiveOrNone(t *testing.T) {
	for text, want := range map[string][2]string{
		"":                           {Received, Received},
		"[dicom]\ncallers = ['CR1']": {Received, ""},
		twoArchives:                  {"a", ""},
	} {
		c, err := loadText(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]string{c.ArchiveOf("CR1"), c.ArchiveOf("CR2")}; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
