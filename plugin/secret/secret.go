// Package secret reads the passwords and tokens that a configuration names. Akin and its Orthanc plugin both use it.
package secret

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Secret is a password or token. In a configuration it is the value itself,
// "env:NAME" or "file:PATH"; once read it is the value.
type Secret string

// String keeps a secret out of logs and errors.
func (Secret) String() string { return "[secret]" }

// Read replaces "env:NAME" or "file:PATH" by the value. A path is relative to dir.
func (s *Secret) Read(dir string) error {
	if name, ok := strings.CutPrefix(string(*s), "env:"); ok {
		return s.readVariable(name)
	}
	if path, ok := strings.CutPrefix(string(*s), "file:"); ok {
		return s.readFile(Path(dir, path))
	}
	return nil
}

func (s *Secret) readVariable(name string) error {
	*s = Secret(os.Getenv(name))
	if *s == "" {
		return fmt.Errorf("the environment variable %s is not set", name)
	}
	return nil
}

func (s *Secret) readFile(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Editors on Windows may start a file with a byte order mark, and may write UTF-16.
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return err
	}
	*s = Secret(strings.TrimSpace(string(content)))
	if *s == "" {
		return fmt.Errorf("%s is empty", path)
	}
	return nil
}

// Path resolves a path from a configuration against dir, the configuration's folder. An empty path stays empty.
func Path(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// IsCredsFile tells whether the value is the path of a NATS credentials file.
func (s Secret) IsCredsFile() bool { return strings.HasSuffix(string(s), ".creds") }

// ReadNATS is [Secret.Read] for a login to NATS, which may also name a credentials file.
// In that case it only resolves the path, since the NATS client reads the file itself.
func (s *Secret) ReadNATS(dir string) error {
	if s.IsCredsFile() {
		path := strings.TrimPrefix(string(*s), "file:")
		*s = Secret(Path(dir, path))
		return nil
	}
	return s.Read(dir)
}

// NATSLogin returns the option that logs in to NATS with a secret that has been read.
// The secret is the path of a credentials file, "user:password" or a token.
func (s Secret) NATSLogin() nats.Option {
	if s.IsCredsFile() {
		return nats.UserCredentials(string(s))
	}
	if user, password, ok := strings.Cut(string(s), ":"); ok {
		return nats.UserInfo(user, password)
	}
	return nats.Token(string(s))
}
