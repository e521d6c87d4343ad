package config

import "errors"

// Credentials are what Akin shows to an archive over HTTP.
type Credentials struct {
	Username string `toml:"username"`
	Password Secret `toml:"password"`
	Token    Secret `toml:"token"`
}

func (c *Credentials) complete(dir string) error {
	return errors.Join(c.Password.read(dir), c.Token.read(dir))
}
