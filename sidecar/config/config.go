// Package config reads Akin's TOML file. Every key has a safe default, and an
// unknown key is an error.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/akin/features/tagger"
	"example.com/akin/plugin/secret"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/header"
)

// Config is the whole file. docs/configuration.md describes each key.
type Config struct {
	Data            string              `toml:"data"`
	Model           string              `toml:"model"`
	Encoder         string              `toml:"encoder"`
	Hierarchy       string              `toml:"hierarchy"`
	Vocabulary      string              `toml:"vocabulary"`
	ReportThreshold float64             `toml:"report_threshold"`
	AbsentWorkDays  int                 `toml:"absent_work_days"`
	UndeliveredDays int                 `toml:"undelivered_days"`
	Webhooks        []*Webhook          `toml:"webhooks"`
	Learning        Learning            `toml:"learning"`
	Intake          intake.Routing      `toml:"cervigrams"`
	Database        Database            `toml:"database"`
	NATS            NATS                `toml:"nats"`
	HTTP            HTTP                `toml:"http"`
	DICOM           DICOM               `toml:"dicom"`
	HL7             *HL7                `toml:"hl7"`
	Syslog          *Syslog             `toml:"syslog"`
	ReportText      ReportText          `toml:"report_text"`
	Archives        map[string]*Archive `toml:"archives"`
	Routes          []*Route            `toml:"routes"`
}

// NoEncoder is the value of the key encoder that turns the pretrained encoder off, even if it is installed.
const NoEncoder = "none"

// Learning governs how Akin trains itself on the site's images.
type Learning struct {
	Automatic bool          `toml:"automatic"`
	MinImages int           `toml:"min_images"`
	Rules     []header.Rule `toml:"rules"`
}

// Secret is a password or token. One that names a file or an environment variable is read by [Config.Complete].
type Secret = secret.Secret

// Duration is a [time.Duration] written as "90s" or "1h".
type Duration struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a duration such as "90s" or "1h"`, text)
	}
	return nil
}

// Default returns the configuration of an empty file.
func Default() *Config {
	return &Config{
		Data:            "akin-data",
		ReportThreshold: tagger.DefaultThreshold,
		AbsentWorkDays:  90,
		UndeliveredDays: 30,
		Learning:        Learning{Automatic: true, MinImages: 200},
		HTTP:            defaultHTTP(),
		DICOM:           defaultDICOM(),
		ReportText:      ReportText{UnmatchedDays: 90},
	}
}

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

// Complete fills in defaults, resolves paths against dir, reads the secrets and checks every value.
func (c *Config) Complete(dir string) error {
	if c.Data == "" {
		return errors.New("data must name a folder")
	}
	resolve(dir, &c.Data, &c.Model, &c.Hierarchy, &c.Vocabulary)
	if c.Encoder != NoEncoder {
		resolve(dir, &c.Encoder)
	}
	isProbability := c.ReportThreshold >= 0 && c.ReportThreshold <= 1 // This is false for NaN too.
	if !isProbability {
		return fmt.Errorf("report_threshold is %v; it must be from 0 to 1", c.ReportThreshold)
	}
	if c.AbsentWorkDays < 1 || c.AbsentWorkDays > 100*366 {
		return fmt.Errorf("absent_work_days is %d; it must be from 1 to 36600", c.AbsentWorkDays)
	}
	if c.UndeliveredDays < 1 || c.UndeliveredDays > 100*366 {
		return fmt.Errorf("undelivered_days is %d; it must be from 1 to 36600", c.UndeliveredDays)
	}
	if c.Learning.MinImages < 20 {
		return errors.New("learning.min_images must be at least 20")
	}
	if _, err := header.NewLabeller(c.Learning.Rules); err != nil {
		return fmt.Errorf("learning.rules: %w", err)
	}
	if err := c.Intake.Check(); err != nil {
		return fmt.Errorf("cervigrams: %w", err)
	}
	if err := c.NATS.complete(dir); err != nil {
		return fmt.Errorf("nats: %w", err)
	}
	if err := c.HTTP.complete(dir); err != nil {
		return fmt.Errorf("http: %w", err)
	}
	if c.Syslog != nil {
		if err := c.Syslog.complete(dir); err != nil {
			return fmt.Errorf("syslog: %w", err)
		}
	}
	if err := c.completeCluster(dir); err != nil {
		return err
	}
	if len(c.Archives) == 0 {
		builtIn := &Archive{Kind: Folder, Path: Received, Forward: true, BuiltIn: true}
		c.Archives = map[string]*Archive{Received: builtIn}
	}
	for name, archive := range c.Archives {
		if err := archive.complete(name, dir); err != nil {
			return fmt.Errorf("archives.%s: %w", name, err)
		}
	}
	if err := c.completeWebhooks(dir); err != nil {
		return err
	}
	c.SetData(c.Data)
	if err := c.DICOM.complete(dir, c.Archives); err != nil {
		return fmt.Errorf("dicom: %w", err)
	}
	if err := c.completeModalities(dir); err != nil {
		return err
	}
	if err := c.completeReportText(dir); err != nil {
		return err
	}
	return c.completeRoutes(dir)
}

// SetData moves the data folder, and the built-in archive with it.
func (c *Config) SetData(data string) {
	c.Data = data
	received := c.Archives[Received]
	if received != nil && received.BuiltIn {
		received.Path = filepath.Join(data, Received)
	}
}

// resolve rewrites paths from the file, taking relative ones as relative to dir.
func resolve(dir string, paths ...*string) {
	for _, path := range paths {
		*path = secret.Path(dir, *path)
	}
}
