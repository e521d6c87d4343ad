package relay

import (
	"path/filepath"
	"strings"
	"testing"
)

const validKeys = `"Archive": "main", "NatsUrl": "nats://127.0.0.1:4222"`

func TestABadConfigurationIsNamedWithoutItsSecrets(t *testing.T) {
	t.Setenv("AKIN_TEST_EMPTY", "")
	for _, c := range []struct{ keys, complaint string }{
		{``, `"Archive" must`},
		{`"Archive": "a.b"`, `"Archive" must`},
		{`"Archive": 7`, `Archive`},
		{`"Archive": "main"`, `set "NatsUrl"`},
		{validKeys + `, "Password": "hunter2"`, `unknown field "Password"`},
		{`"Archive": "main", "NatsUrl": "nats://pacs:hunter2@host"`, `"NatsUrl" must`},
		{`"Archive": "main", "NatsUrl": "nats://host,"`, `"NatsUrl" must`},
		{validKeys + `, "PageUrl": "javascript:alert(1)"`, `"PageUrl" must`},
		{validKeys + `, "PageUrl": "https://host/?token=hunter2"`, `"PageUrl" must`},
		{validKeys + `, "NatsCredentials": "env:AKIN_TEST_EMPTY"`, `AKIN_TEST_EMPTY is not set`},
		{validKeys + `, "NatsCredentials": "file:absent"`, `absent`},
		{validKeys + `, "NatsCredentials": "absent.creds"`, `absent.creds`},
		{validKeys + `, "TlsCa": "absent.pem"`, `"TlsCa"`},
		{validKeys + `, "TlsKey": "key.pem"`, `need each other`},
		{validKeys + `, "TlsKey": "key.pem", "TlsCertificate": "cert.pem"`, `"TlsCertificate"`},
	} {
		_, err := ParseConfig([]byte(`{"Akin": {`+c.keys+`}}`), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), c.complaint) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("{%s}: %v; want %s", c.keys, err, c.complaint)
		}
	}
	_, err := ParseConfig([]byte(`{}`), "")
	if err == nil || !strings.Contains(err.Error(), `no "Akin" section`) {
		t.Errorf("without a section: %v", err)
	}
}

func TestTheSpoolLiesBesideOrthancsIndex(t *testing.T) {
	dir := t.TempDir()
	for keys, want := range map[string]string{
		``:                             "OrthancStorage",
		`"StorageDirectory": "files",`: "files",
		`"StorageDirectory": "files", "IndexDirectory": "index",`: "index",
	} {
		cfg, err := ParseConfig([]byte(`{`+keys+`"Akin": {`+validKeys+`}}`), dir)
		if err != nil || cfg.SpoolDirectory != filepath.Join(dir, want) {
			t.Errorf("{%s}: %s, %v", keys, cfg.SpoolDirectory, err)
		}
	}
}
