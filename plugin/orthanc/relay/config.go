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

// Config is the "Akin" section of Orthanc's configuration. docs/orthanc-plugin.md describes each key.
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
		Akin                             json.RawMessage
		IndexDirectory, StorageDirectory string
	}
	if err := json.Unmarshal(configuration, &all); err != nil {
		return Config{}, fmt.Errorf("reading Orthanc's configuration: %w", err)
	}
	if all.Akin == nil {
		return Config{}, errors.New(`the configuration has no "Akin" section`)
	}
	c := Config{SpoolDirectory: cmp.Or(all.IndexDirectory, all.StorageDirectory, "OrthancStorage")}
	decoder := json.NewDecoder(bytes.NewReader(all.Akin))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	if err == nil {
		err = c.complete(dir)
	}
	if err != nil {
		return Config{}, fmt.Errorf(`in the "Akin" section: %w`, err)
	}
	return c, nil
}

func (c *Config) complete(dir string) error {
	switch {
	case !event.ValidArchive(c.Archive):
		return errors.New(`"Archive" must be the archive's name in Akin: up to 48 letters, digits, - and _`)
	case c.NATSURL == "" && c.PageURL == "":
		return errors.New(`set "NatsUrl" for events, "PageUrl" for the button, or both`)
	case c.PageURL != "" && !isAddress(c.PageURL, "http", "https"):
		return errors.New(`"PageUrl" must be an http:// or https:// address without credentials, ? or #`)
	case (c.TLSCertificate == "") != (c.TLSKey == ""):
		return errors.New(`"TlsCertificate" and "TlsKey" need each other`)
	case c.NATSURL == "":
		return nil
	}
	for server := range strings.SplitSeq(c.NATSURL, ",") {
		if !isAddress(strings.TrimSpace(server), "nats", "tls") {
			return errors.New(`"NatsUrl" must be like nats://host:4222 or tls://host:4222; credentials belong in "NatsCredentials"`)
		}
	}
	c.SpoolDirectory = secret.Path(dir, cmp.Or(c.SpoolDirectory, "."))

	if err := c.NATSCredentials.ReadNATS(dir); err != nil {
		return fmt.Errorf(`"NatsCredentials": %w`, err)
	}
	err := c.addOption("NatsCredentials", c.NATSCredentials.NATSLogin())
	if c.TLSCA != "" {
		err = cmp.Or(err, c.addOption("TlsCa", nats.RootCAs(secret.Path(dir, c.TLSCA))))
	}
	if c.TLSCertificate != "" {
		err = cmp.Or(err, c.addOption("TlsCertificate", nats.ClientCert(secret.Path(dir, c.TLSCertificate), secret.Path(dir, c.TLSKey))))
	}
	return err
}

// addOption tries the option out, so that an unreadable file shows at the start.
func (c *Config) addOption(key string, option nats.Option) error {
	c.natsOptions = append(c.natsOptions, option)
	if err := option(new(nats.GetDefaultOptions())); err != nil {
		return fmt.Errorf("%q: %w", key, err)
	}
	return nil
}

// isAddress accepts only what is safe to log, and to serve in a script.
func isAddress(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && slices.Contains(schemes, u.Scheme) && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "?#")
}
