package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/akin/dicomio"
)

// DefaultDICOMListen is the default address of the DICOM port. If it is in use, Akin runs without the port.
// Any other address that is in use is an error.
const DefaultDICOMListen = "127.0.0.1:11112"

// Received is the name of the built-in folder archive, which exists when none is configured.
const Received = "received"

// DICOM sets up the DICOM port, and the spool of what is pushed by C-STORE or STOW-RS.
type DICOM struct {
	Endpoint
	AETitle string `toml:"ae_title"`
	// Callers are the AE titles that may push, besides those that an archive's table names.
	Callers         []string `toml:"callers"`
	MaxAssociations int      `toml:"max_associations"`
	Timeout         Duration `toml:"timeout"`
	MaxObjectMB     int64    `toml:"max_object_mb"`
	SpoolMB         int64    `toml:"spool_mb"`
	// Queue is the most objects that may wait for NATS to take their events.
	Queue int64 `toml:"queue"`
	// Modalities are the senders that take the results of storage commitment on an association that Akin opens.
	Modalities []*Modality `toml:"modalities"`

	// archiveBySender maps a calling AE title to the name of the archive that its pushes belong to.
	archiveBySender map[string]string
}

func defaultDICOM() DICOM {
	return DICOM{
		Endpoint:        Endpoint{Listen: DefaultDICOMListen},
		AETitle:         "AKIN",
		MaxAssociations: 64,
		Timeout:         Duration{2 * time.Minute},
		MaxObjectMB:     1024,
		SpoolMB:         50 * 1024,
		Queue:           10_000,
	}
}

const (
	// objectLimitMB is the size of the largest object that Akin can read.
	objectLimitMB = dicomio.MaxObjectSize >> 20
	// spoolLimitMB keeps the size of the spool in bytes within an int64.
	spoolLimitMB = 1 << 40
)

func (d *DICOM) complete(dir string, archives map[string]*Archive) error {
	if err := errors.Join(
		checkTitles("ae_title", d.AETitle),
		checkTitles("callers", d.Callers...),
		checkPositive("max_associations", d.MaxAssociations),
		checkPositive("timeout", d.Timeout.Duration),
		checkPositive("queue", d.Queue),
		checkRange("max_object_mb", d.MaxObjectMB, 1, objectLimitMB),
		checkRange("spool_mb", d.SpoolMB, 1, spoolLimitMB),
		d.Endpoint.complete(dir),
	); err != nil {
		return err
	}
	for _, archive := range archives {
		archive.CallingAE = d.AETitle
	}
	if err := d.assignSenders(archives); err != nil {
		return err
	}
	if d.Listen != "" && !d.Loopback() && len(d.archiveBySender) == 0 {
		return fmt.Errorf("listening on %s, beyond loopback, needs callers, the AE titles that may push", d.Listen)
	}
	return nil
}

// assignSenders fills archiveBySender, and checks that each AE title that may call belongs to exactly one archive.
func (d *DICOM) assignSenders(archives map[string]*Archive) error {
	d.archiveBySender = map[string]string{}
	names := slices.Sorted(maps.Keys(archives))
	for _, name := range names {
		archive := archives[name]
		titles := archive.Senders
		if archive.Retrieve == ByMove {
			// The archive itself calls Akin, to deliver the objects of a C-MOVE.
			if d.Listen == "" {
				return fmt.Errorf(`archives.%s has retrieve = "move", which needs listen`, name)
			}
			titles = append([]string{archive.AETitle}, titles...)
		}
		for _, title := range titles {
			other := d.archiveBySender[title]
			if other != "" && other != name {
				return fmt.Errorf("the sender %q belongs to both archives.%s and archives.%s", title, other, name)
			}
			d.archiveBySender[title] = name
		}
	}
	for _, title := range d.Callers {
		if len(names) == 1 {
			d.archiveBySender[title] = names[0]
		} else if d.archiveBySender[title] == "" {
			return fmt.Errorf("there are several archives, so the caller %q must be in the senders of one", title)
		}
	}
	return nil
}

// ArchiveOf returns the archive to which a calling AE title pushes, or "" if it may not call.
func (c *Config) ArchiveOf(calling string) string {
	name := c.DICOM.archiveBySender[calling]
	if name != "" {
		return name
	}
	anyTitleMayPush := c.DICOM.Loopback() && len(c.DICOM.Callers) == 0 && len(c.Archives) == 1
	if !anyTitleMayPush {
		return ""
	}
	names := slices.Collect(maps.Keys(c.Archives))
	return names[0]
}
