package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

func loadText(t *testing.T, text string) (*Config, error) {
	return Load(testrig.WriteFile(t, t.TempDir(), "akin.toml", []byte(text)))
}

func TestMistakeIsNamed(t *testing.T) {
	const archive = "[archives.main]\nkind = 'orthanc'\nurl = 'http://127.0.0.1:8042'\n"
	for text, want := range map[string]string{
		archive + "write_report = true":                          `line 4: unknown key "archives.main.write_report"`,
		"report_threshold = 'high'":                              "line 1",
		"data\u00a0= 'here'":                                     "line 1 has a no-break space",
		archive + "password = “s3”":                              "line 4 has a no-break space or a curly quote",
		"[archives.main]":                                        `kind is ""`,
		"report_threshold = 90":                                  "from 0 to 1",
		"[archives.main]\nkind = 'ftp'":                          `kind is "ftp"`,
		"[archives.main]\nkind = 'folder'":                       "path must name",
		"[archives.main]\nkind = 'orthanc'\nurl = 'pacs:8042'":   "http://",
		"[archives.'a.b']\nkind = 'folder'\npath = '.'":          "a name has",
		"[archives.m]\nkind = 'orthanc'\nurl = 'http://u:s3@x/'": "must not hold credentials",
		archive + "password = 'env:AKIN_TEST_UNSET'":             "AKIN_TEST_UNSET is not set",
		archive + "password = s3":                                "line 4",
		archive + "ping_every = 30\nwrite_reports = true":        `line 4, key "archives.main.ping_every"`,
		"[http]\ntrusted_proxies = [\n10,\n]":                    `line 2, key "http.trusted_proxies"`,
		"[http]\nlisten = '0.0.0.0:8470'":                        "beyond loopback",
		"[nats]\nlisten = '127.0.0.1:4222'":                      "needs credentials",
		"[[learning.rules]]\nmatch = '('\ncode = '*-*-5'":        "learning.rules",
	} {
		// Several of the texts have the secret s3, which no message may repeat.
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDefaultsAreSafe(t *testing.T) {
	c, err := loadText(t, "\ufeff[archives.main]\r\nkind = 'folder'\r\npath = 'images'\r\npassword = 'hidden'\r\n")
	if err != nil {
		t.Fatal(err)
	}
	main := c.Archives["main"]
	if main.WriteReports || c.ReportThreshold < 0.5 || !c.HTTP.Loopback() || c.NATS.Listen != "" {
		t.Errorf("got %+v, %+v", c, main)
	}
	if !filepath.IsAbs(main.Path) || filepath.Dir(main.Path) != filepath.Dir(c.Data) {
		t.Errorf("%s and %s are not beside the file", main.Path, c.Data)
	}
	printed := fmt.Sprintf("%v %+v", main, *main)
	if strings.Contains(printed, "hidden") {
		t.Errorf("a secret is printed: %s", printed)
	}
}
