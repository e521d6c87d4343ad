package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"

	"example.com/akin/plugin/event"
	"example.com/akin/plugin/secret"
)

// Config is the "Akin" section of Orthanc's configuration. docs/archives.md describes each key.
type Config struct {
	Archive         string        `json:"Archive"`
	NATSURL         string        `json:"NatsUrl"`
	NATSCredentials secret.Secret `json:"NatsCredentials"`
	TLSCA           string        `json:"TlsCa"`
	TLSCertificate  string        `json:"TlsCertificate"`
	TLSKey          string        `json:"TlsKey"`
	SpoolDirectory  string        `json:"SpoolDirectory"`
	PageURL         string        `json:"PageUrl"`

	natsOptions []nats.Option
}

// ParseConfig reads and checks the section in Orthanc's whole configuration.
// Paths are relative to dir, as Orthanc's own are. No error quotes a secret.
func ParseConfig(configuration []byte, dir string) (Config, error) {
	var all struct {
		Akin             json.RawMessage
		IndexDirectory   string
		StorageDirectory string
	}
	if err := json.Unmarshal(configuration, &all); err != nil {
		return Config{}, fmt.Errorf("reading Orthanc's configuration: %w", err)
	}
	if all.Akin == nil {
		return Config{}, errors.New(`the configuration has no "Akin" section`)
	}
	// By default the spool lies beside Orthanc's index, which these settings place in this order.
	c := Config{SpoolDirectory: cmp.Or(all.IndexDirectory, all.StorageDirectory, "OrthancStorage")}
	if err := c.readSection(all.Akin, dir); err != nil {
		return Config{}, fmt.Errorf(`in the "Akin" section: %w`, err)
	}
	return c, nil
}

// readSection decodes and checks the section, and reads the files that it names.
func (c *Config) readSection(section []byte, dir string) error {
	decoder := json.NewDecoder(bytes.NewReader(section))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(c); err != nil {
		return err
	}
	if err := c.validate(); err != nil {
		return err
	}
	if c.NATSURL == "" {
		return nil // Only the button is wanted, and it needs neither a spool nor a login.
	}
	c.SpoolDirectory = secret.Path(dir, cmp.Or(c.SpoolDirectory, "."))
	return c.loadNATSOptions(dir)
}

func (c *Config) validate() error {
	switch {
	case !event.ValidArchive(c.Archive):
		return errors.New(`"Archive" must be the archive's name in Akin: up to 48 letters, digits, - and _`)
	case c.NATSURL == "" && c.PageURL == "":
		return errors.New(`set "NatsUrl" for events, "PageUrl" for the button, or both`)
	case c.PageURL != "" && !isPlainURL(c.PageURL, "http", "https"):
		return errors.New(`"PageUrl" must be an http:// or https:// address without credentials, ? or #`)
	case (c.TLSCertificate == "") != (c.TLSKey == ""):
		return errors.New(`"TlsCertificate" and "TlsKey" need each other`)
	case c.NATSURL != "" && !isNATSServerList(c.NATSURL):
		return errors.New(`"NatsUrl" must be like nats://host:4222 or tls://host:4222; ` +
			`credentials belong in "NatsCredentials"`)
	default:
		return nil
	}
}

// loadNATSOptions turns the login and the TLS settings into options for the NATS client.
func (c *Config) loadNATSOptions(dir string) error {
	if err := c.NATSCredentials.ReadNATS(dir); err != nil {
		return fmt.Errorf(`"NatsCredentials": %w`, err)
	}
	if err := c.addOption("NatsCredentials", c.NATSCredentials.NATSLogin()); err != nil {
		return err
	}
	if c.TLSCA != "" {
		rootCAs := nats.RootCAs(secret.Path(dir, c.TLSCA))
		if err := c.addOption("TlsCa", rootCAs); err != nil {
			return err
		}
	}
	if c.TLSCertificate != "" {
		clientCert := nats.ClientCert(secret.Path(dir, c.TLSCertificate), secret.Path(dir, c.TLSKey))
		return c.addOption("TlsCertificate", clientCert)
	}
	return nil
}

// addOption adds an option and tries it out, so that an unreadable file is reported when Orthanc starts.
// key is the setting that an error names.
func (c *Config) addOption(key string, option nats.Option) error {
	c.natsOptions = append(c.natsOptions, option)
	trial := nats.GetDefaultOptions()
	if err := option(&trial); err != nil {
		return fmt.Errorf("%q: %w", key, err)
	}
	return nil
}

// isNATSServerList tells whether text is a list of NATS servers' addresses, separated by commas.
func isNATSServerList(text string) bool {
	for server := range strings.SplitSeq(text, ",") {
		if !isPlainURL(strings.TrimSpace(server), "nats", "tls") {
			return false
		}
	}
	return true
}

// isPlainURL tells whether text is a URL with one of the schemes, a host, and no credentials, query or fragment.
// Such a URL is safe to log, and to serve in a script.
func isPlainURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	mayHoldSecret := u.User != nil || strings.ContainsAny(text, "?#")
	return slices.Contains(schemes, u.Scheme) && u.Hostname() != "" && !mayHoldSecret
}
