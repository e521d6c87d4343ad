package secret_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/secret"
)

func Example() {
	password := secret.Secret("hunter2")
	fmt.Println(password.Read("/etc/akin"), password, string(password))
	// Output: <nil> [secret] hunter2
}

func TestANATSLoginTakesEveryForm(t *testing.T) {
	dir := t.TempDir()
	testrig.WriteFile(t, dir, "login", []byte("pacs:a:b\n"))
	testrig.WriteFile(t, dir, "notepad", []byte("\ufeffpacs:a:b\r\n"))
	t.Setenv("AKIN_TEST_TOKEN", "token")
	type login struct{ user, password, token string }
	for value, want := range map[secret.Secret]login{
		"": {}, "token": {token: "token"}, "env:AKIN_TEST_TOKEN": {token: "token"},
		"pacs:a:b": {"pacs", "a:b", ""}, "file:login": {"pacs", "a:b", ""}, "file:notepad": {"pacs", "a:b", ""},
	} {
		var got nats.Options
		read := value
		err := read.ReadNATS(dir)
		if err == nil {
			err = read.NATSLogin()(&got)
		}
		if err != nil || (login{got.User, got.Password, got.Token}) != want {
			t.Errorf("%q gives %q, %q, %q, %v", string(value), got.User, got.Password, got.Token, err)
		}
	}
}

func TestACredsFileIsFoundWithOrWithoutThePrefix(t *testing.T) {
	dir := t.TempDir()
	for _, value := range []secret.Secret{"akin.creds", "file:akin.creds"} {
		if err := value.ReadNATS(dir); err != nil || string(value) != filepath.Join(dir, "akin.creds") {
			t.Errorf("got %q, %v", string(value), err)
		}
	}
}
