package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/outbox/report"
)

// Imported is the archive name under which `akin import` files images. There is no real archive of this name.
const Imported = "imported"

// The kinds of archive.
const (
	Orthanc  = "orthanc"
	DICOMweb = "dicomweb"
	DIMSE    = "dimse"
	Folder   = "folder"
)

// How an archive of kind dimse is asked for an object.
const (
	ByGet  = "get"
	ByMove = "move"
)

// What becomes of the images that an archive held before Akin first saw it.
const (
	IndexExisting  = "index"
	ReportExisting = "report"
	IgnoreExisting = "ignore"
)

const (
	defaultReconcileEvery = 24 * time.Hour
	defaultPingEvery      = 20 * time.Second
	defaultDIMSEPollEvery = 10 * time.Second
	defaultPollDays       = 7
	maxPollDays           = 36500
)

// Archive is one [archives.NAME] table.
type Archive struct {
	Name         string       `toml:"-"`
	Kind         string       `toml:"kind"`
	URL          string       `toml:"url"`
	DICOMwebURL  string       `toml:"dicomweb_url"`
	Path         string       `toml:"path"`
	Issuer       string       `toml:"issuer"`
	Charset      string       `toml:"charset"`
	Existing     string       `toml:"existing"`
	WriteReports bool         `toml:"write_reports"`
	ReportStyle  report.Style `toml:"report_style"`
	ViewerURL    ViewerURL    `toml:"viewer_url"`
	// ReconcileEvery is 0 for never. It is not nil once the configuration is complete.
	ReconcileEvery *Duration `toml:"reconcile_every"`
	// PingEvery is 0 for never. It is not nil once the configuration is complete.
	PingEvery *Duration `toml:"ping_every"`

	// Senders are the AE titles whose pushes belong to this archive, and Forward passes pushes on to it.
	Senders []string `toml:"senders"`
	Forward bool     `toml:"forward"`
	// BuiltIn marks the archive [Received].
	BuiltIn bool `toml:"-"`

	// AETitle is the archive's own, and CallingAE Akin's.
	AETitle   string `toml:"ae_title"`
	CallingAE string `toml:"-"`
	Retrieve  string `toml:"retrieve"`
	// Commitment says when a pushed original waits for the archive's storage commitment.
	Commitment string `toml:"commitment"`
	// CommitmentWait is how long a result may take before Akin shows a fault and asks again.
	CommitmentWait Duration `toml:"commitment_wait"`
	// PollEvery is 0 for never.
	PollEvery *Duration `toml:"poll_every"`
	// PollDays limits the polling of a large archive to the studies of so many past days.
	PollDays int `toml:"poll_days"`

	Credentials
	TLS
}

// completeArchives completes each archive, and adds the built-in one if there is no other.
func (c *Config) completeArchives(dir string) error {
	if len(c.Archives) == 0 {
		builtIn := &Archive{Kind: Folder, Path: Received, Forward: true, BuiltIn: true}
		c.Archives = map[string]*Archive{Received: builtIn}
	}
	for name, archive := range c.Archives {
		if err := archive.complete(name, dir); err != nil {
			return fmt.Errorf("archives.%s: %w", name, err)
		}
	}
	return nil
}

// complete fills in the defaults of an archive, and checks its values.
func (a *Archive) complete(name, dir string) error {
	if !event.ValidArchive(name) || name == Imported {
		return fmt.Errorf("a name has up to 48 letters, digits, - and _, and is not %q", Imported)
	}
	a.Name = name
	a.ReconcileEvery = cmp.Or(a.ReconcileEvery, &Duration{defaultReconcileEvery})
	a.PingEvery = cmp.Or(a.PingEvery, &Duration{defaultPingEvery})
	a.Issuer = cmp.Or(a.Issuer, name)
	a.Existing = cmp.Or(a.Existing, IndexExisting)
	a.ReportStyle = cmp.Or(a.ReportStyle, report.Readable)
	if err := errors.Join(
		oneOf("kind", a.Kind, Orthanc, DICOMweb, DIMSE, Folder),
		checkTitles("senders", a.Senders...),
		oneOf("existing", a.Existing, IndexExisting, ReportExisting, IgnoreExisting),
		oneOf("report_style", a.ReportStyle, report.Styles...),
		a.checkCharset(),
		a.ViewerURL.check(),
		a.Credentials.complete(dir),
		a.TLS.complete(dir),
	); err != nil {
		return err
	}
	if err := a.completeCommitment(); err != nil {
		return err
	}
	if err := a.checkKeysOfKind(); err != nil {
		return err
	}
	a.PollDays = cmp.Or(a.PollDays, defaultPollDays)
	return a.completeAddress(dir)
}

// checkKeysOfKind checks the keys that only some kinds of archive have.
func (a *Archive) checkKeysOfKind() error {
	hasDIMSEKeys := a.AETitle != "" || a.Retrieve != ""
	hasPollKeys := a.PollEvery != nil || a.PollDays != 0
	switch {
	case a.Kind != DIMSE && hasDIMSEKeys:
		return errors.New(`ae_title and retrieve are for the kind "dimse"`)
	case a.Kind != DIMSE && a.Kind != DICOMweb && hasPollKeys:
		return errors.New(`poll_every and poll_days are for the kinds "dimse" and "dicomweb"`)
	case a.PollDays < 0 || a.PollDays > maxPollDays:
		return fmt.Errorf("poll_days must be from 1 to %d", maxPollDays)
	}
	return nil
}

// completeAddress fills in and checks the keys that say where the archive is.
func (a *Archive) completeAddress(dir string) error {
	switch a.Kind {
	case DIMSE:
		return a.completeDIMSE()
	case Folder:
		a.Path = cmp.Or(a.Path, strings.TrimPrefix(a.URL, "file://"))
		if a.Path == "" {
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
	if err := checkURL("url", a.URL); err != nil {
		return err
	}
	return checkURL("dicomweb_url", a.DICOMwebURL)
}

func (a *Archive) completeDIMSE() error {
	a.Retrieve = cmp.Or(a.Retrieve, ByGet)
	a.PollEvery = cmp.Or(a.PollEvery, &Duration{defaultDIMSEPollEvery})
	if err := checkDICOMURL(a.URL, a.TLS); err != nil {
		return err
	}
	return errors.Join(checkTitles("ae_title", a.AETitle), oneOf("retrieve", a.Retrieve, ByGet, ByMove))
}

// Node returns the address of an archive of kind dimse, and its TLS settings or nil.
func (a *Archive) Node() (address string, secure *tls.Config) { return dicomNode(a.URL, a.TLS) }

func dicomNode(nodeURL string, files TLS) (address string, secure *tls.Config) {
	scheme, address, _ := strings.Cut(strings.TrimRight(nodeURL, "/"), "://")
	if strings.EqualFold(scheme, "dicoms") {
		secure = cmp.Or(files.ClientTLS(), &tls.Config{MinVersion: tls.VersionTLS12})
	}
	return address, secure
}
