package vocabulary

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadTable(t *testing.T, table string) (*Vocabulary, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "words.txt")
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestASiteAddsAndReplacesWords(t *testing.T) {
	const table = "\ufeff# Ours\r\nchest PA: P071, TX1\r\nknee：polv*\r\n*-2-33: 112\r\n(Left): vasen\r\n(unknown): main\r\n"
	v, err := loadTable(t, table)
	if err != nil {
		t.Fatal(err)
	}
	checkReadings(t, v, `
		500/11/ p071|CHEST PA
		940//L Vasen polvi
		33/2/ 112
		// MAIN`)
	checkReadings(t, Builtin(), "410// MAIN")
	if v.Fingerprint() == Builtin().Fingerprint() {
		t.Error("the fingerprint has not changed")
	}
}

func TestAMistakeInATableIsNamedWithItsLine(t *testing.T) {
	for line, cause := range map[string]string{
		"knee polvi":              "a colon",
		"knee:":                   "a colon",
		"knee: polvi hip: lonkka": "a colon",
		"P071: chest":             `"P071" is not known`,
		"hip: polvi":              "another meaning",
		"knee: kn\xe4":            "UTF-8",
		"*-*-4100: x1":            "anatomy axis",
		"*-*-99: x1":              "99",
	} {
		_, err := loadTable(t, "knee: polvi\n"+line)
		if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", line, err, cause)
		}
	}
}
