package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/report"
)

// Imported is the name under which `akin import` files images. No archive stands behind it.
const Imported = "imported"

// The kinds of archive.
const (
	Orthanc  = "orthanc"
	DICOMweb = "dicomweb"
	Folder   = "folder"
)

// What becomes of the images that an archive held before Akin first saw it.
const (
	IndexExisting  = "index"
	ReportExisting = "report"
	IgnoreExisting = "ignore"
)

// Archive is one [archives.NAME] table.
type Archive struct {
	Name         string       `toml:"-"`
	Kind         string       `toml:"kind"`
	URL          string       `toml:"url"`
	DICOMwebURL  string       `toml:"dicomweb_url"`
	Path         string       `toml:"path"`
	Issuer       string       `toml:"issuer"`
	Existing     string       `toml:"existing"`
	WriteReports bool         `toml:"write_reports"`
	ReportStyle  report.Style `toml:"report_style"`
	// ReconcileEvery is 0 for never. It is not nil once the configuration is complete.
	ReconcileEvery *Duration `toml:"reconcile_every"`

	Credentials
	TLS
}

// archiveName is what can be a token of a NATS subject.
var archiveName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`)

func (a *Archive) complete(name, dir string) error {
	if !archiveName.MatchString(name) || name == Imported {
		return fmt.Errorf("a name has up to 48 letters, digits, - and _, and is not %q", Imported)
	}
	a.Name = name
	a.ReconcileEvery = cmp.Or(a.ReconcileEvery, &Duration{24 * time.Hour})
	a.Issuer = cmp.Or(a.Issuer, name)
	a.Existing = cmp.Or(a.Existing, IndexExisting)
	a.ReportStyle = cmp.Or(a.ReportStyle, report.Readable)
	if err := errors.Join(
		oneOf("kind", a.Kind, Orthanc, DICOMweb, Folder),
		oneOf("existing", a.Existing, IndexExisting, ReportExisting, IgnoreExisting),
		oneOf("report_style", a.ReportStyle, report.Styles...),
		a.Credentials.complete(dir), a.TLS.complete(dir),
	); err != nil {
		return err
	}
	switch a.Kind {
	case Folder:
		if a.Path = cmp.Or(a.Path, strings.TrimPrefix(a.URL, "file://")); a.Path == "" {
			return errors.New("path must name the folder")
		}
		resolve(dir, &a.Path)
		return nil
	case Orthanc:
		a.URL = strings.TrimRight(a.URL, "/")
		a.DICOMwebURL = cmp.Or(a.DICOMwebURL, a.URL+"/dicom-web")
	default:
		a.DICOMwebURL = cmp.Or(a.DICOMwebURL, a.URL)
	}
	return cmp.Or(checkURL("url", a.URL), checkURL("dicomweb_url", a.DICOMwebURL))
}

func oneOf[T ~string](key string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s is %q; it must be one of %q", key, value, allowed)
	}
	return nil
}

func checkURL(key, value string) error {
	u, err := url.Parse(value)
	switch {
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return fmt.Errorf("%s must be an http:// or https:// address", key)
	case u.User != nil:
		return fmt.Errorf("%s must not hold credentials, as it appears in logs; use username and password", key)
	}
	return nil
}
