package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
)

// Config is the "Akin" section of Orthanc's configuration. docs/orthanc-plugin.md describes each key.
type Config struct {
	Archive         string `json:"Archive"`
	NATSURL         string `json:"NatsUrl"`
	NATSCredentials string `json:"NatsCredentials"`
	TLSCA           string `json:"TlsCa"`
	TLSCertificate  string `json:"TlsCertificate"`
	TLSKey          string `json:"TlsKey"`
	SpoolDirectory  string `json:"SpoolDirectory"`
	PageURL         string `json:"PageUrl"`

	natsOptions []nats.Option
}

// archiveName is what can be a token of a NATS subject.
var archiveName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`)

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
	case !archiveName.MatchString(c.Archive):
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
	c.SpoolDirectory = resolve(dir, c.SpoolDirectory)

	login, err := credentials(c.NATSCredentials, dir)
	if err != nil {
		return fmt.Errorf(`"NatsCredentials": %w`, err)
	}
	err = c.addOption("NatsCredentials", login)
	if c.TLSCA != "" {
		err = cmp.Or(err, c.addOption("TlsCa", nats.RootCAs(resolve(dir, c.TLSCA))))
	}
	if c.TLSCertificate != "" {
		err = cmp.Or(err, c.addOption("TlsCertificate", nats.ClientCert(resolve(dir, c.TLSCertificate), resolve(dir, c.TLSKey))))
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

// credentials takes the forms of Akin's own nats.credentials.
func credentials(value, dir string) (nats.Option, error) {
	secret := value
	switch source, name, _ := strings.Cut(value, ":"); {
	case strings.HasSuffix(value, ".creds"):
		return nats.UserCredentials(resolve(dir, value)), nil
	case source == "env":
		secret = os.Getenv(name)
	case source == "file":
		content, err := os.ReadFile(resolve(dir, name))
		if err != nil {
			return nil, err
		}
		secret = strings.TrimSpace(string(content))
	}
	if secret == "" && value != "" {
		return nil, fmt.Errorf("%s is empty", value)
	}
	if user, password, ok := strings.Cut(secret, ":"); ok {
		return nats.UserInfo(user, password), nil
	}
	return nats.Token(secret), nil
}

// isAddress accepts only what is safe to log, and to serve in a script.
func isAddress(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && slices.Contains(schemes, u.Scheme) && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "?#")
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
