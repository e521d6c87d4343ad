package deploy

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
)

var (
	// secretFile matches a value such as "file:/run/secrets/token". Its group is the name of the file.
	secretFile = regexp.MustCompile(`"file:(?:[^"]*/)?([^"/]+)"`)
	// commentedSetting matches the start of a setting that is commented out. Unlike prose, it has no space after its #.
	commentedSetting = regexp.MustCompile(`(?m)^#(\S)`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// load reads a configuration in a folder that has the certificate and the secrets that it names.
func load(t *testing.T, text string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	writeCertificate(t, dir)
	for _, match := range secretFile.FindAllStringSubmatch(text, -1) {
		secret := "secret"
		if match[1] == "database-url" {
			secret = "postgres://akin:secret@127.0.0.1/akin"
		}
		testrig.WriteFile(t, dir, match[1], []byte(secret))
	}
	text = secretFile.ReplaceAllString(text, `"file:$1"`)
	c, err := config.Load(testrig.WriteFile(t, dir, "akin.toml", []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func writeCertificate(t *testing.T, dir string) {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	testrig.WriteFile(t, dir, "akin.crt", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	testrig.WriteFile(t, dir, "akin.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}))
}

func TestShippedFilesLoadAndWriteNoReports(t *testing.T) {
	paths, _ := filepath.Glob("*/akin.toml")
	for _, path := range append(paths, "akin.toml") {
		t.Run(path, func(t *testing.T) {
			uncommented := commentedSetting.ReplaceAllString(read(t, path), "$1")
			for name, archive := range load(t, uncommented).Archives {
				if archive.WriteReports {
					t.Errorf("archives.%s writes reports before the operator has said so", name)
				}
			}
		})
	}
}

func TestPackagedFileOpensNothingToTheNetwork(t *testing.T) {
	c := load(t, read(t, "akin.toml"))
	onLoopback := c.HTTP.Loopback() && c.DICOM.Loopback()
	natsIsInternal := c.NATS.Listen == "" && c.NATS.URL == ""
	receivesImages := c.Archives[config.Received] != nil
	if !onLoopback || !natsIsInternal || !receivesImages {
		t.Errorf("got %+v", c)
	}
}

func TestEverySecretIsProvided(t *testing.T) {
	for path, providers := range map[string][]string{
		"compose/akin.toml":    {"compose/compose.yaml", "compose/make-secrets.sh"},
		"kubernetes/akin.toml": {"../docs/install.md"},
	} {
		for _, match := range secretFile.FindAllStringSubmatch(read(t, path), -1) {
			for _, provider := range providers {
				if !strings.Contains(read(t, provider), match[1]) {
					t.Errorf("%s needs the secret %s, which %s lacks", path, match[1], provider)
				}
			}
		}
	}
}
