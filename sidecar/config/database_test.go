package config

import (
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

func TestAClusterRefusesWhatWorksOnOneMachineOnly(t *testing.T) {
	const (
		database = "[database]\nurl = 'postgres://akin:hunter2@127.0.0.1/akin'\n"
		shared   = database + "[nats]\nurl = 'nats://127.0.0.1'\n"
		folder   = "[archives.a]\nkind = 'folder'\npath = 'a'"
		byMove   = "[archives.a]\nkind = 'dimse'\nurl = 'dicom://127.0.0.1:104'\nae_title = 'A'\nretrieve = 'move'"
	)
	for text, want := range map[string]string{
		"[database]\nurl = 'mysql://akin:hunter2@127.0.0.1'": "postgres://",
		"[nats]\nreplicas = 3":                               "needs url",
		database:                                             "nats.url",
		shared:                                               "no built-in archive",
		shared + folder:                                      "cannot serve a folder",
		shared + byMove:                                      "C-MOVE",
	} {
		_, err := Load(testrig.WriteFile(t, t.TempDir(), "akin.toml", []byte(text)))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
