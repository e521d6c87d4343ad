package config

import (
	"cmp"
	"maps"
	"slices"

	"example.com/akin/sidecar/record"
)

// ArchiveNames returns the names of the configured archives in order, followed by [Imported].
func (c *Config) ArchiveNames() []string {
	return append(slices.Sorted(maps.Keys(c.Archives)), Imported)
}

// PatientIn returns a patient as an archive knows them: one whose object states no issuer has the archive's.
func (c *Config) PatientIn(archive string, stated record.Patient) record.Patient {
	issuer := archive
	if configured := c.Archives[archive]; configured != nil {
		issuer = configured.Issuer
	}
	stated.Issuer = cmp.Or(stated.Issuer, issuer)
	return stated
}
