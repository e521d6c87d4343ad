package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/akin/plugin/secret"
)

// Credentials are what Akin sends to an archive over HTTP: a password, a token, or tokens that it gets
// as an OAuth client (RFC 6749, 4.4) or as one of Google's service accounts (RFC 7523).
type Credentials struct {
	Username string `toml:"username"`
	Password Secret `toml:"password"`

	Token Secret `toml:"token"`

	TokenURL     string   `toml:"token_url"`
	ClientID     string   `toml:"client_id"`
	ClientSecret Secret   `toml:"client_secret"`
	Scopes       []string `toml:"scopes"`

	// ServiceAccountFile is the path of a service account's key, in JSON.
	ServiceAccountFile string `toml:"service_account_file"`

	// secretFile is the path from which the password, token or client secret was read, or "".
	secretFile string
}

func (c *Credentials) complete(dir string) error {
	basic := c.Username != "" || c.Password != ""
	bearer := c.Token != ""
	serviceAccount := c.ServiceAccountFile != ""
	oauth := c.TokenURL != "" || c.ClientID != "" || c.ClientSecret != "" || (c.Scopes != nil && !serviceAccount)
	ways := 0
	for _, isSet := range []bool{basic, bearer, oauth, serviceAccount} {
		if isSet {
			ways++
		}
	}
	switch {
	case ways > 1:
		return errors.New("set only one of username, token, token_url and service_account_file")
	case serviceAccount:
		c.ServiceAccountFile = secret.Path(dir, strings.TrimPrefix(c.ServiceAccountFile, "file:"))
		_, err := c.ReadServiceAccount()
		return err
	case oauth && (c.ClientID == "" || c.ClientSecret == ""):
		return errors.New("token_url, client_id and client_secret go together")
	case oauth:
		if err := checkURL("token_url", c.TokenURL); err != nil {
			return err
		}
	}
	if path, inFile := strings.CutPrefix(string(*c.secretInUse()), "file:"); inFile {
		c.secretFile = secret.Path(dir, path)
	}
	return c.secretInUse().Read(dir)
}

// secretInUse returns whichever of the password, the token and the client secret is set.
func (c *Credentials) secretInUse() *Secret {
	switch {
	case c.Token != "":
		return &c.Token
	case c.ClientSecret != "":
		return &c.ClientSecret
	}
	return &c.Password
}

// Refreshed returns the credentials with the secret that their file has now, as another program may renew it.
// They stay as they are if the secret is not from a file, or if that is missing or empty, as during a renewal.
func (c Credentials) Refreshed() Credentials {
	if c.secretFile == "" {
		return c
	}
	renewed := Secret("file:" + c.secretFile)
	if err := renewed.Read(""); err == nil {
		*c.secretInUse() = renewed
	}
	return c
}

// ServiceAccount is the key of one of Google's service accounts.
type ServiceAccount struct {
	Type         string `json:"type"`
	Email        string `json:"client_email"`
	PrivateKey   Secret `json:"private_key"`
	PrivateKeyID string `json:"private_key_id"`
	TokenURL     string `json:"token_uri"`
}

// ReadServiceAccount reads ServiceAccountFile. It refuses Google's other types of credentials,
// since those can name further addresses to ask and programs to run.
func (c *Credentials) ReadServiceAccount() (ServiceAccount, error) {
	content := Secret("file:" + c.ServiceAccountFile)
	if err := content.Read(""); err != nil {
		return ServiceAccount{}, fmt.Errorf("service_account_file: %w", err)
	}
	var account ServiceAccount
	err := json.Unmarshal([]byte(content), &account)
	isComplete := account.Type == "service_account" && account.Email != "" && account.PrivateKey != ""
	if err != nil || !isComplete {
		const format = "service_account_file: %s is not the key of a service account, in JSON as Google gives it out"
		return ServiceAccount{}, fmt.Errorf(format, c.ServiceAccountFile)
	}
	return account, checkURL("the token_uri in service_account_file", account.TokenURL)
}
