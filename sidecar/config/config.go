// Package config reads Akin's TOML file. Every key has a safe default, and an
// unknown key is an error.
package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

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

// leastMinImages is the lowest value that learning.min_images may have.
const leastMinImages = 20

func (l *Learning) check() error {
	if l.MinImages < leastMinImages {
		return fmt.Errorf("learning.min_images must be at least %d", leastMinImages)
	}
	if _, err := header.NewLabeller(l.Rules); err != nil {
		return fmt.Errorf("learning.rules: %w", err)
	}
	return nil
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

// Complete fills in defaults, resolves paths against dir, reads the secrets and checks every value.
func (c *Config) Complete(dir string) error {
	if err := c.completeTopLevel(dir); err != nil {
		return err
	}
	if err := c.Learning.check(); err != nil {
		return err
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
	if err := c.completeArchives(dir); err != nil {
		return err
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

// completeTopLevel resolves and checks the keys that are in no table.
func (c *Config) completeTopLevel(dir string) error {
	if c.Data == "" {
		return errors.New("data must name a folder")
	}
	resolve(dir, &c.Data, &c.Model, &c.Hierarchy, &c.Vocabulary)
	if c.Encoder != NoEncoder {
		resolve(dir, &c.Encoder)
	}
	if err := checkProbability("report_threshold", c.ReportThreshold); err != nil {
		return err
	}
	if err := checkRetentionDays("absent_work_days", c.AbsentWorkDays); err != nil {
		return err
	}
	return checkRetentionDays("undelivered_days", c.UndeliveredDays)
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
