package config

import (
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
)

func TestOnlyTheKeyOfAServiceAccountIsTaken(t *testing.T) {
	const key = `{"type": "service_account", "client_email": "a@b", "private_key": "k", "token_uri": "http://127.0.0.1"}`
	for content, want := range map[string]string{
		key:            "",
		"\ufeff" + key: "",
		"k":            "is not the key of a service account",
		strings.Replace(key, "service_account", "external_account", 1): "is not the key of a service account",
		strings.Replace(key, "token_uri", "other", 1):                  "token_uri",
	} {
		dir := t.TempDir()
		testrig.WriteFile(t, dir, "key.json", []byte(content))
		credentials := Credentials{ServiceAccountFile: "key.json", Scopes: []string{"scope"}}
		err := credentials.complete(dir)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v", content, err)
		}
	}
}
