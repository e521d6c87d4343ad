package config

import (
	"errors"
	"strings"
)

// ViewerURL is the address at which the site's viewer shows an image.
// {study}, {series} and {instance} stand for the UIDs.
type ViewerURL string

// check refuses what a page must not link to, such as a script.
func (v ViewerURL) check() error {
	template := string(v)
	if template == "" {
		return nil
	}
	filled := strings.NewReplacer("{study}", "1", "{series}", "1", "{instance}", "1").Replace(template)
	hasPlaceholder := filled != template
	if !hasPlaceholder || strings.ContainsAny(filled, "{}") {
		return errors.New("viewer_url must hold {study}, {series} or {instance}, and no other braces")
	}
	return checkURL("viewer_url", filled)
}
