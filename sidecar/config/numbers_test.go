package config

import (
	"fmt"
	"strings"
	"testing"
)

// tableStarts has the first lines of each table that has a duration or a size, with the keys that it needs.
var tableStarts = map[string]string{
	"archives.main": "[archives.main]\nkind = 'dimse'\nurl = 'dicom://127.0.0.1:104'\nae_title = 'PACS'\n",
	"dicom":         "[dicom]\n",
	"hl7":           "[hl7]\n",
	"http":          "[http]\n",
	"nats":          "[nats]\n",
	"webhooks":      "[[webhooks]]\nname = 'engine'\nurl = 'http://127.0.0.1:9000'\nsecret = 'whsec_a2V5'\n",
}

// expectKeyNamed gives each key each wrong value in turn. The error must name that key, and none of the others.
func expectKeyNamed(t *testing.T, keysByTable map[string][]string, wrongValues ...string) {
	for table, keys := range keysByTable {
		for _, key := range keys {
			for _, value := range wrongValues {
				_, err := loadText(t, tableStarts[table]+key+" = "+value)
				// The file's path has the name of the test.
				_, message, _ := strings.Cut(fmt.Sprint(err), "akin.toml")
				for _, candidate := range keys {
					if strings.Contains(message, candidate) != (candidate == key) {
						t.Errorf("%s.%s = %s: %v", table, key, value, err)
						break
					}
				}
			}
		}
	}
}

func TestAWrongDurationIsNamed(t *testing.T) {
	durations := map[string][]string{
		"archives.main": {"ping_every", "poll_every", "reconcile_every", "commitment_wait"},
		"dicom":         {"timeout"},
		"hl7":           {"timeout"},
		"http":          {"upload_patience", "session_lifetime"},
		"webhooks":      {"timeout"},
	}
	expectKeyNamed(t, durations, "30", "1.5", "true", "'30'", "'-1s'", "30s", "00:00:30", "['30s']")
	expectKeyNamed(t, map[string][]string{"http": durations["http"], "dicom": durations["dicom"]}, "'0'")
}

func TestAWrongSizeIsNamed(t *testing.T) {
	sizes := map[string][]string{
		"dicom": {"max_object_mb", "spool_mb", "queue", "max_associations"},
		"hl7":   {"max_message_kb", "max_connections"},
		"http":  {"max_upload_mb", "requests_per_second"},
		"nats":  {"events_mb", "results_mb"},
	}
	expectKeyNamed(t, sizes, "'50MB'", "50MB", "1.5", "true", "-1", "99999999999999999999")
}

func TestZeroNeedsNoUnit(t *testing.T) {
	c, err := loadText(t, tableStarts["archives.main"]+"ping_every = 0")
	if err != nil || c.Archives["main"].PingEvery.Duration != 0 {
		t.Errorf("got %v", err)
	}
}
