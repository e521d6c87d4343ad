package plugin

import (
	"net/http"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
)

func TestABadConfigurationIsLoggedAndOrthancWorksOn(t *testing.T) {
	t.Parallel()
	url := newBroker(t).url()
	file := testrig.WriteFile(t, t.TempDir(), "file", nil)
	for complaint, section := range map[string]settings{
		`unknown field "NatsUri"`:           {"Archive": "main", "NatsUri": url},
		`"SpoolDirectory" must be a folder`: {"Archive": "main", "NatsUrl": url, "SpoolDirectory": file},
	} {
		pacs := startOrthanc(t, section, nil)
		awaitLog(t, pacs, "Akin: the plugin is off: ")
		awaitLog(t, pacs, complaint)
		deleteStudy(pacs, store(t, pacs, 1)[0])
		stopCleanly(t, pacs)
	}
}

func TestMutualTLSAndAPasswordFromAFile(t *testing.T) {
	t.Parallel()
	identity := testrig.NewIdentity(t)
	dir := t.TempDir()
	b := newBroker(t)
	b.options.Username = "pacs"
	b.options.Password = "right-password"
	b.options.TLSTimeout = 30
	b.options.TLSConfig = identity.TLS
	events := b.start().read()

	section := b.section()
	section["TlsCa"] = identity.Certificate
	section["TlsCertificate"] = identity.Certificate
	section["TlsKey"] = identity.Key
	section["NatsCredentials"] = "file:" + testrig.WriteFile(t, dir, "login", []byte("pacs:wrong-password\n"))
	pacs := startOrthanc(t, section, nil)
	stored := store(t, pacs, 2)
	awaitLog(t, pacs, "Authorization Violation")

	testrig.WriteFile(t, dir, "login", []byte("pacs:right-password\n"))
	pacs.Do(http.MethodPost, "/tools/reset", nil, nil)
	events.await(event.Stored, stored)
	if strings.Contains(pacs.String(), "-password") {
		t.Error("a password is in the log")
	}
}

func TestExplorerHasTheButtonOnlyWithAPageAndNeverASecret(t *testing.T) {
	t.Parallel()
	script := func(section settings) string {
		return string(startOrthanc(t, section, nil).Do(http.MethodGet, "/plugins/explorer.js", nil, nil))
	}
	url := newBroker(t).url()
	const page = `https://akin.example.org/a"b/`
	const call = `addAkinButton({"archive":"main","pageUrl":"https://akin.example.org/a\"b"});`
	for name, section := range map[string]settings{
		"with events": {"Archive": "main", "PageUrl": page, "NatsUrl": url, "NatsCredentials": "a-secret-token"},
		"alone":       {"Archive": "main", "PageUrl": page},
	} {
		got := script(section)
		hasButton := strings.Contains(got, "Similar cases") && strings.Contains(got, call)
		if !hasButton || strings.Contains(got, "a-secret-token") {
			t.Errorf("%s, the script ends in %s", name, got[max(0, len(got)-300):])
		}
	}
	if strings.Contains(script(settings{"Archive": "main", "NatsUrl": url}), "Similar cases") {
		t.Error("there is a button without a page")
	}
}
