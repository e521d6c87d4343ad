package archive

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
)

// credentialsRig is an archive that echoes the Authorization header of a request, and also has an OAuth token endpoint.
type credentialsRig struct {
	*httptest.Server
	issued, redirected atomic.Int32
}

func startCredentialsRig(t *testing.T) *credentialsRig {
	rig := new(credentialsRig)
	rig.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := r.BasicAuth()
		switch r.URL.Path {
		case "/token":
			w.Header().Set("Content-Type", "application/json")
			if secret != "hush" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "pacs" {
				w.WriteHeader(http.StatusBadRequest)
				sent := secret + r.FormValue("client_secret")
				fmt.Fprintf(w, `{"error": "invalid_client", "error_description": "not %s"}`, sent)
				return
			}
			fmt.Fprintf(w, `{"access_token": "issued-%d", "token_type": "bearer", "expires_in": 3600}`, rig.issued.Add(1))
		case "/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "/elsewhere":
			rig.redirected.Add(1)
		case "/refuse":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, r.Header.Get("Authorization"))
		}
	}))
	t.Cleanup(rig.Close)
	return rig
}

// client returns a function that gets a path, with the credentials in a configuration's lines.
func (rig *credentialsRig) client(t *testing.T, lines string) func(path string) (string, error) {
	dir := t.TempDir()
	testrig.WriteFile(t, dir, "secret", []byte("hush\n"))
	text := "[archives.main]\nkind = 'dicomweb'\nurl = 'URL'\n" + lines
	cfg, err := config.Load(testrig.WriteFile(t, dir, "akin.toml", []byte(strings.ReplaceAll(text, "URL", rig.URL))))
	if err != nil {
		t.Fatal(err)
	}
	client := httpClient(&cfg.Archives["main"].Credentials, cfg.Archives["main"].TLS)
	return func(path string) (string, error) {
		response, err := client.Get(rig.URL + path)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
}

func oauthLines(path, secret string) string {
	return fmt.Sprintf("token_url = 'URL%s'\nclient_id = 'akin'\nclient_secret = %q\nscopes = ['pacs']", path, secret)
}

func TestCredentialsReachTheArchiveAndFollowNoRedirect(t *testing.T) {
	t.Setenv("AKIN_TEST_SECRET", "hush")
	rig := startCredentialsRig(t)
	for lines, want := range map[string]string{
		"username = 'akin'\npassword = 'file:secret'": "Basic YWtpbjpodXNo",
		"token = 'env:AKIN_TEST_SECRET'":              "Bearer hush",
		oauthLines("/token", "file:secret"):           "Bearer issued-1",
	} {
		get := rig.client(t, lines)
		_, _ = get("/moved")
		if got, err := get("/"); got != want {
			t.Errorf("%s: got %q, %v", lines, got, err)
		}
	}
	if _, err := rig.client(t, oauthLines("/moved", "hush"))("/"); err == nil || rig.redirected.Load() != 0 {
		t.Errorf("%d redirects were followed; %v", rig.redirected.Load(), err)
	}
}

func TestAWithdrawnOAuthTokenIsReplaced(t *testing.T) {
	get := startCredentialsRig(t).client(t, oauthLines("/token", "hush"))
	_, _ = get("/refuse")
	if got, err := get("/"); got != "Bearer issued-2" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWrongClientSecretOnlyDelaysAndIsNotRepeated(t *testing.T) {
	_, err := startCredentialsRig(t).client(t, oauthLines("/token", "mistyped"))("/")
	if err == nil || RetryLimit(err) != Forever || !strings.Contains(err.Error(), "invalid_client") ||
		strings.Contains(err.Error(), "mistyped") {
		t.Errorf("got %v", err)
	}
}

func TestASecretFileIsReadAgainAndMayBeEmptyForAMoment(t *testing.T) {
	path := testrig.WriteFile(t, t.TempDir(), "token", []byte("first"))
	get := startCredentialsRig(t).client(t, fmt.Sprintf("token = %q", "file:"+path))
	for _, content := range []string{"second\n", ""} {
		testrig.WriteFile(t, filepath.Dir(path), "token", []byte(content))
		if got, err := get("/"); got != "Bearer second" {
			t.Errorf("with %q in the file: got %q, %v", content, got, err)
		}
	}
}
