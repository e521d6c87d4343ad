package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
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

// pastedCharacters are the no-break space and the curly quotes.
const pastedCharacters = "\u00a0“”„‘’"

// keyAtStart matches the start of a line that sets a key. Its group is the key.
var keyAtStart = regexp.MustCompile(`^\s*([a-z_]+)\s*=\s*[^=\s]`)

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
		return locateRefusedValue(err, []byte(text))
	}
	line, _ := malformed.Position()
	lineText := lineOf(text, line)
	if strings.ContainsAny(lineText, pastedCharacters) {
		const format = "line %d has a no-break space or a curly quote, as pasted text may; type a plain one (%w)"
		return fmt.Errorf(format, line, malformed)
	}
	key := malformed.Key()
	if start := keyAtStart.FindStringSubmatch(lineText); len(key) == 0 && start != nil {
		// The library names no key for a value that is not TOML, such as 30s without quotes.
		key = toml.Key{start[1]}
	}
	if len(key) > 0 {
		return errorAt(line, key, malformed)
	}
	return fmt.Errorf("line %d: %w", line, malformed)
}

func errorAt(line int, key []string, err error) error {
	return fmt.Errorf("line %d, key %q: %w", line, strings.Join(key, "."), err)
}

// locateRefusedValue adds the line and the key to an error that has neither. The library gives such an error when a type
// that is read from text, such as a duration, refuses a number or a boolean.
// The value at fault is the first with which the text up to there cannot be decoded.
func locateRefusedValue(err error, text []byte) error {
	var parser unstable.Parser
	parser.Reset(text)
	var table []string
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			table = keyOf(expression)
			continue
		}
		end := expression.Raw.Offset + expression.Raw.Length
		if toml.Unmarshal(text[:end], Default()) != nil {
			line := parser.Shape(expression.Raw).Start.Line
			return errorAt(line, slices.Concat(table, keyOf(expression)), err)
		}
	}
	return err
}

// keyOf returns the parts of the dotted key of a table's heading or of a value.
func keyOf(expression *unstable.Node) []string {
	var key []string
	for parts := expression.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
	}
	return key
}

// lineOf returns a line of a text, counted from 1, or "" if there is no such line.
func lineOf(text string, line int) string {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}
