package config

import "errors"

// Credentials are what Akin sends to an archive over HTTP: a password, a
// token, or tokens that it gets as an OAuth client (RFC 6749, 4.4).
type Credentials struct {
	Username string `toml:"username"`
	Password Secret `toml:"password"`

	Token Secret `toml:"token"`

	TokenURL     string   `toml:"token_url"`
	ClientID     string   `toml:"client_id"`
	ClientSecret Secret   `toml:"client_secret"`
	Scopes       []string `toml:"scopes"`
}

func (c *Credentials) complete(dir string) error {
	basic := c.Username != "" || c.Password != ""
	bearer := c.Token != ""
	oauth := c.TokenURL != "" || c.ClientID != "" || c.ClientSecret != "" || c.Scopes != nil
	switch {
	case basic && bearer, basic && oauth, bearer && oauth:
		return errors.New("set only one of username, token and token_url")
	case oauth && (c.ClientID == "" || c.ClientSecret == ""):
		return errors.New("token_url, client_id and client_secret go together")
	case oauth:
		if err := checkURL("token_url", c.TokenURL); err != nil {
			return err
		}
	}
	return errors.Join(c.Password.Read(dir), c.Token.Read(dir), c.ClientSecret.Read(dir))
}
