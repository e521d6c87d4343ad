package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
)

// DefaultDICOMListen is the one address that Akin does without if it is taken.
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

	senders map[string]string // archives by calling AE title
}

func defaultDICOM() DICOM {
	return DICOM{
		Endpoint: Endpoint{Listen: DefaultDICOMListen}, AETitle: "AKIN", MaxAssociations: 64, Timeout: Duration{2 * time.Minute},
		MaxObjectMB: 1024, SpoolMB: 50 << 10, Queue: 10_000,
	}
}

func checkTitles(key string, titles ...string) error {
	for _, title := range titles {
		if !dimse.ValidAETitle(title) {
			return fmt.Errorf("%s has %q; an AE title is 1 to 16 ASCII characters, without a backslash", key, title)
		}
	}
	return nil
}

func (d *DICOM) complete(dir string, archives map[string]*Archive) error {
	if err := errors.Join(checkTitles("ae_title", d.AETitle), checkTitles("callers", d.Callers...), d.Endpoint.complete(dir)); err != nil {
		return err
	}
	if min(int64(d.MaxAssociations), d.MaxObjectMB, d.SpoolMB, d.Queue, int64(d.Timeout.Duration)) < 1 {
		return errors.New("max_associations, timeout, max_object_mb, spool_mb and queue must be above 0")
	}
	if d.MaxObjectMB > dicomio.MaxObjectSize>>20 || d.SpoolMB > 1<<40 {
		return fmt.Errorf("max_object_mb must be at most %d, and spool_mb at most 2^40", dicomio.MaxObjectSize>>20)
	}
	d.senders = map[string]string{}
	names := slices.Sorted(maps.Keys(archives))
	for _, name := range names {
		a := archives[name]
		if a.CallingAE = d.AETitle; a.Retrieve == ByMove && d.Listen == "" {
			return fmt.Errorf(`archives.%s has retrieve = "move", which needs listen`, name)
		}
		titles := a.Senders
		if a.Retrieve == ByMove {
			titles = append([]string{a.AETitle}, titles...)
		}
		for _, title := range titles {
			if other := d.senders[title]; other != "" && other != name {
				return fmt.Errorf("the sender %q belongs to both archives.%s and archives.%s", title, other, name)
			}
			d.senders[title] = name
		}
	}
	for _, title := range d.Callers {
		if len(names) == 1 {
			d.senders[title] = names[0]
		} else if d.senders[title] == "" {
			return fmt.Errorf("there are several archives, so the caller %q must be in the senders of one", title)
		}
	}
	if d.Listen != "" && !d.Loopback() && len(d.senders) == 0 {
		return fmt.Errorf("listening on %s, beyond loopback, needs callers, the AE titles that may push", d.Listen)
	}
	return nil
}

// ArchiveOf returns the archive to which a calling AE title pushes, or "" if it may not call.
func (c *Config) ArchiveOf(calling string) string {
	if name := c.DICOM.senders[calling]; name != "" || len(c.Archives) != 1 || len(c.DICOM.Callers) > 0 || !c.DICOM.Loopback() {
		return name
	}
	return slices.Collect(maps.Keys(c.Archives))[0]
}

// SetData moves the data folder, and the built-in archive with it.
func (c *Config) SetData(data string) {
	c.Data = data
	if a := c.Archives[Received]; a != nil && a.BuiltIn {
		a.Path = filepath.Join(data, Received)
	}
}
