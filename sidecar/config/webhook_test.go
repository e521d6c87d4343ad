package config

import (
	"strings"
	"testing"
)

func TestMistakeInAWebhookIsNamed(t *testing.T) {
	const named = "[[webhooks]]\nname = 'engine'\n"
	const addressed = named + "url = 'http://127.0.0.1:9000/akin'\n"
	const whole = addressed + "secret = 'whsec_s3s3'\n"
	for text, want := range map[string]string{
		"[[webhooks]]":                         "webhook number 1: name",
		named:                                  "webhook engine: url must be",
		named + "url = 'http://u:s3@x/'":       "must not hold credentials",
		addressed:                              "secret must be whsec_",
		addressed + "secret = 'whsec_'":        "secret must be whsec_",
		addressed + "secret = 'my s3 word'":    "secret must be whsec_",
		addressed + "secret = 'env:AKIN_NONE'": "AKIN_NONE is not set",
		whole + whole:                          "two webhooks have the name engine",
		whole + "events = ['stored']":          `"stored" is not one of`,
		whole + "archives = ['north']":         `no archive named "north"`,
		"[nats]\nresults = ['all']":            `"all" is not one of`,
		"undelivered_days = 0":                 "undelivered_days is 0",
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestResultsArePublishedWhereAnotherProgramCanReadThem(t *testing.T) {
	const outside = "[nats]\nurl = 'nats://127.0.0.1:4222'\n"
	for text, want := range map[string]bool{
		"": false,
		"[nats]\nlisten = '127.0.0.1:4222'\ncredentials = 'a:b'": true,
		outside:                          true,
		outside + "results = ['tagged']": true,
		outside + "results = []":         false,
	} {
		c, err := loadText(t, text)
		if err != nil || c.NATS.PublishesResults() != want {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}
