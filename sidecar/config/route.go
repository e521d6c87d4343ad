package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/akin/features/irma"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
)

// Route is one [[routes]] table. It sends the original of each new image that has a tag to a destination.
type Route struct {
	Name string `toml:"name"`
	// Code is an IRMA prefix, and Shows the tag in words. A route has one of them, unless it is manual.
	Code  string `toml:"code"`
	Shows string `toml:"shows"`
	// Manual marks a route that sends only what an administrator asks for.
	Manual bool `toml:"manual"`
	// Threshold is the least confidence of each axis that the rule names.
	// It is not nil once the configuration is complete.
	Threshold *float64 `toml:"threshold"`
	// Archives are those whose images may be sent. Once the configuration is complete, it is never empty.
	Archives []string `toml:"archives"`
	// WholeStudy and Prior send more images along with one that matches.
	WholeStudy bool `toml:"whole_study"`
	Prior      bool `toml:"prior"`

	URL string `toml:"url"`
	// AETitle is the destination's, and CallingAE the one under which Akin calls it.
	AETitle   string `toml:"ae_title"`
	CallingAE string `toml:"calling_ae_title"`
	Credentials
	TLS

	// Patterns are what Code or Shows stands for. A tag must match one of them. A manual route has none.
	Patterns []irma.Code `toml:"-"`
}

// RouteThreshold returns the threshold of a route that states none.
func (c *Config) RouteThreshold() float64 { return c.ReportThreshold }

// completeRoutes fills in the defaults of the routes, and checks them. The rest of the file must be complete.
func (c *Config) completeRoutes(dir string) error {
	var names []string
	for n, route := range c.Routes {
		if !event.ValidArchive(route.Name) {
			return fmt.Errorf("routes: number %d needs a name of up to 48 letters, digits, - and _", n+1)
		}
		if slices.Contains(names, route.Name) {
			return fmt.Errorf("routes: two have the name %q", route.Name)
		}
		names = append(names, route.Name)
		if err := route.complete(c, dir); err != nil {
			return fmt.Errorf("routes.%s: %w", route.Name, err)
		}
	}
	return nil
}

func (r *Route) complete(c *Config, dir string) error {
	if err := r.completeRule(c); err != nil {
		return err
	}
	if err := r.completeArchives(c); err != nil {
		return err
	}
	if err := r.completeDestination(c, dir); err != nil {
		return err
	}
	return r.checkLeadsElsewhere(c)
}

func (r *Route) completeRule(c *Config) error {
	if r.Manual {
		if r.Code != "" || r.Shows != "" || r.WholeStudy || r.Prior {
			return errors.New("a route with manual = true has no code, shows, whole_study or prior")
		}
	} else {
		words, err := vocabulary.Load(c.Vocabulary)
		if err != nil {
			return fmt.Errorf("vocabulary: %w", err)
		}
		r.Patterns, err = RoutePatterns(r.Code, r.Shows, words)
		if err != nil {
			return err
		}
	}

	r.Threshold = cmp.Or(r.Threshold, new(c.RouteThreshold()))
	return checkProbability("threshold", *r.Threshold)
}

// RoutePatterns returns the patterns that a rule stands for. It is given as an IRMA prefix or else in words.
func RoutePatterns(code, shows string, words *vocabulary.Vocabulary) ([]irma.Code, error) {
	switch {
	case (code == "") == (shows == ""):
		return nil, errors.New(`give either code, such as "*-*-5", or shows, such as "chest frontal"`)
	case shows != "":
		patterns, err := words.Patterns(shows)
		if err != nil {
			return nil, fmt.Errorf("shows: %w", err)
		}
		return patterns, nil
	case vocabulary.HasWords(code):
		return nil, fmt.Errorf(`code: %.40q is not an IRMA prefix such as "*-*-5"; for words, use shows`, code)
	}
	pattern, err := irma.ParsePrefix(code)
	if err != nil {
		return nil, fmt.Errorf("code: %w", err)
	}
	if pattern.IsUnknown() {
		return nil, fmt.Errorf(`code: %q states nothing; every radiograph is "11"`, code)
	}
	return []irma.Code{pattern}, nil
}

func (r *Route) completeArchives(c *Config) error {
	configured := slices.Sorted(maps.Keys(c.Archives))
	if r.Archives == nil {
		r.Archives = configured
	}
	if len(r.Archives) == 0 {
		return errors.New("archives is empty; leave it out for all of them")
	}
	for _, name := range r.Archives {
		if err := oneOf("archives", name, configured...); err != nil {
			return err
		}
	}
	return nil
}

// IsDIMSE tells that the route sends by C-STORE. Otherwise it sends by STOW-RS.
func (r *Route) IsDIMSE() bool { return strings.HasPrefix(strings.ToLower(r.URL), "dicom") }

// Node returns the address of a destination of C-STORE, and its TLS settings or nil.
func (r *Route) Node() (address string, secure *tls.Config) { return dicomNode(r.URL, r.TLS) }

func (r *Route) completeDestination(c *Config, dir string) error {
	if err := errors.Join(r.Credentials.complete(dir), r.TLS.complete(dir)); err != nil {
		return err
	}
	if !r.IsDIMSE() {
		return r.checkDICOMweb()
	}
	if err := checkDICOMURL(r.URL, r.TLS); err != nil {
		return err
	}
	if r.Username != "" || r.Password != "" || r.Token != "" || r.TokenURL != "" || r.ServiceAccountFile != "" {
		return errors.New("username, password, token, token_url and service_account_file are for a DICOMweb address")
	}
	r.CallingAE = cmp.Or(r.CallingAE, c.DICOM.AETitle)
	return errors.Join(checkTitles("ae_title", r.AETitle), checkTitles("calling_ae_title", r.CallingAE))
}

func (r *Route) checkDICOMweb() error {
	if !strings.HasPrefix(strings.ToLower(r.URL), "http") {
		return errors.New(`url must be like "dicom://ai:104", "dicoms://ai:2762" or "https://ai/dicom-web"`)
	}
	if strings.HasPrefix(strings.ToLower(r.URL), "http:") && r.ClientTLS() != nil && r.TokenURL == "" {
		return errors.New("TLS files are named, so url must start with https://")
	}
	// Vendors often give the address of the STOW-RS resource, and not that of the service.
	r.URL = strings.TrimSuffix(strings.TrimRight(r.URL, "/"), "/studies")
	return checkURL("url", r.URL)
}
