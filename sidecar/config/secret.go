package config

import (
	"fmt"
	"os"
	"strings"
)

// Secret is a password or token. In the file it is the value itself,
// "env:NAME" or "file:PATH"; once loaded it is the value.
type Secret string

// String keeps a secret out of logs and errors.
func (Secret) String() string { return "[secret]" }

// IsCredsFile tells whether the value is the path of a NATS credentials file.
func (s Secret) IsCredsFile() bool { return strings.HasSuffix(string(s), ".creds") }

func (s *Secret) read(dir string) error {
	if name, ok := strings.CutPrefix(string(*s), "env:"); ok {
		if *s = Secret(os.Getenv(name)); *s == "" {
			return fmt.Errorf("the environment variable %s is not set", name)
		}
	} else if path, ok := strings.CutPrefix(string(*s), "file:"); ok {
		resolve(dir, &path)
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if *s = Secret(strings.TrimSpace(string(content))); *s == "" {
			return fmt.Errorf("%s is empty", path)
		}
	}
	return nil
}
