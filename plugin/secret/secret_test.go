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
	err := password.Read("/etc/akin")
	fmt.Println(err, password, string(password))
	// Output: <nil> [secret] hunter2
}

func TestANATSLoginTakesEveryForm(t *testing.T) {
	dir := t.TempDir()
	testrig.WriteFile(t, dir, "login", []byte("pacs:a:b\n"))
	testrig.WriteFile(t, dir, "notepad", []byte("\ufeffpacs:a:b\r\n"))
	t.Setenv("AKIN_TEST_TOKEN", "token")
	type login struct{ user, password, token string }
	for value, want := range map[secret.Secret]login{
		"":                    {},
		"token":               {token: "token"},
		"env:AKIN_TEST_TOKEN": {token: "token"},
		"pacs:a:b":            {user: "pacs", password: "a:b"},
		"file:login":          {user: "pacs", password: "a:b"},
		"file:notepad":        {user: "pacs", password: "a:b"},
	} {
		read := value
		if err := read.ReadNATS(dir); err != nil {
			t.Fatalf("%q: %v", string(value), err)
		}
		var options nats.Options
		applyLogin := read.NATSLogin()
		if err := applyLogin(&options); err != nil {
			t.Fatalf("%q: %v", string(value), err)
		}
		got := login{user: options.User, password: options.Password, token: options.Token}
		if got != want {
			t.Errorf("%q gives %+v, want %+v", string(value), got, want)
		}
	}
}

func TestACredsFileIsFoundWithOrWithoutThePrefix(t *testing.T) {
	dir := t.TempDir()
	for _, value := range []secret.Secret{"akin.creds", "file:akin.creds"} {
		err := value.ReadNATS(dir)
		if err != nil || string(value) != filepath.Join(dir, "akin.creds") {
			t.Errorf("got %q, %v", string(value), err)
		}
	}
}
