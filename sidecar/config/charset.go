package config

import (
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/charset"
)

func (a *Archive) checkCharset() error {
	if a.Charset == "" {
		return nil
	}
	if _, err := charset.Named(a.Charset); err != nil {
		return fmt.Errorf("charset: %w", err)
	}
	return nil
}

// WithCharsetOf returns an object of an archive with its text in the archive's character set, if that has one.
func (c *Config) WithCharsetOf(archive string, object *dicomio.Object) (*dicomio.Object, error) {
	configured := c.Archives[archive]
	if configured == nil || configured.Charset == "" {
		return object, nil
	}
	actual, err := charset.Named(configured.Charset)
	if err != nil {
		return nil, err
	}
	return object.WithCharset(actual)
}
