// Package secret reads passwords and tokens in the forms that both Akin's configuration and the Orthanc plugin's take.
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
		if *s = Secret(os.Getenv(name)); *s == "" {
			return fmt.Errorf("the environment variable %s is not set", name)
		}
	} else if path, ok := strings.CutPrefix(string(*s), "file:"); ok {
		content, err := os.ReadFile(Path(dir, path))
		if err == nil {
			content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
		}
		if err != nil {
			return err
		}
		if *s = Secret(strings.TrimSpace(string(content))); *s == "" {
			return fmt.Errorf("%s is empty", Path(dir, path))
		}
	}
	return nil
}

// Path returns where a path lies that a configuration in dir names. An empty one stays empty.
func Path(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// IsCredsFile tells whether the value is the path of a NATS credentials file.
func (s Secret) IsCredsFile() bool { return strings.HasSuffix(string(s), ".creds") }

// ReadNATS is [Secret.Read] for a login to NATS, which may also name a credentials file. That is left for the client to read.
func (s *Secret) ReadNATS(dir string) error {
	if s.IsCredsFile() {
		*s = Secret(Path(dir, strings.TrimPrefix(string(*s), "file:")))
		return nil
	}
	return s.Read(dir)
}

// NATSLogin returns the login that has been read: a credentials file, "user:password" or a token.
func (s Secret) NATSLogin() nats.Option {
	if s.IsCredsFile() {
		return nats.UserCredentials(string(s))
	}
	if user, password, ok := strings.Cut(string(s), ":"); ok {
		return nats.UserInfo(user, password)
	}
	return nats.Token(string(s))
}
