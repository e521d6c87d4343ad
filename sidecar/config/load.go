package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads and checks a file. Paths in it are relative to its folder.
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		// Editors on Windows may add a byte order mark, or save as UTF-16.
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, fmt.Errorf("configuration: %w", err)
	}
	c := Default()
	decoder := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields()
	if err := decoder.Decode(c); err != nil {
		return nil, fmt.Errorf("%s: %w", path, describeTOMLError(err, string(text)))
	}
	if err := c.Complete(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// describeTOMLError names the line and the key of a mistake.
// The library's own long form is not used, because it quotes the file, secrets included.
func describeTOMLError(err error, text string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			all = append(all, fmt.Errorf("line %d: unknown key %q", line, strings.Join(e.Key(), ".")))
		}
		return errors.Join(all...)
	}
	malformed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := malformed.Position()
	if hasPastedCharacter(text, line) {
		const format = "line %d has a no-break space or a curly quote, as pasted text may; type a plain one (%w)"
		return fmt.Errorf(format, line, malformed)
	}
	key := malformed.Key()
	if len(key) > 0 {
		return fmt.Errorf("line %d, key %q: %w", line, strings.Join(key, "."), malformed)
	}
	return fmt.Errorf("line %d: %w", line, malformed)
}

// hasPastedCharacter reports whether a line, counted from 1, has a no-break space or a curly quote.
func hasPastedCharacter(text string, line int) bool {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) {
		return false
	}
	return strings.ContainsAny(lines[line-1], "\u00a0“”„‘’")
}
