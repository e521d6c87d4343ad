package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"time"
)

// These say when a pushed original waits for its archive's storage commitment.
const (
	CommitmentIfOffered = "auto"
	CommitmentRequired  = "required"
	CommitmentOff       = "off"
)

const defaultCommitmentWait = time.Minute

// completeCommitment fills in and checks an archive's keys for storage commitment.
func (a *Archive) completeCommitment() error {
	if a.Kind != DIMSE {
		asksForIt := a.Commitment != "" && a.Commitment != CommitmentOff
		if asksForIt || a.CommitmentWait.Duration != 0 {
			return errors.New(`commitment and commitment_wait are for the kind "dimse"`)
		}
		a.Commitment = CommitmentOff
		return nil
	}
	a.Commitment = cmp.Or(a.Commitment, CommitmentIfOffered)
	a.CommitmentWait.Duration = cmp.Or(a.CommitmentWait.Duration, defaultCommitmentWait)
	return oneOf("commitment", a.Commitment, CommitmentIfOffered, CommitmentRequired, CommitmentOff)
}

// SendsCommitmentResults tells whether an AE title is that of an archive which Akin asks for storage commitment.
func (c *Config) SendsCommitmentResults(calling string) bool {
	for _, a := range c.Archives {
		if a.AETitle == calling && a.Commitment != CommitmentOff {
			return true
		}
	}
	return false
}

// Modality is one [[dicom.modalities]] table: where a sender takes the results of storage commitment.
type Modality struct {
	AETitle string `toml:"ae_title"`
	URL     string `toml:"url"`
	TLS
}

// Node returns the modality's address, and its TLS settings or nil.
func (m *Modality) Node() (address string, secure *tls.Config) { return dicomNode(m.URL, m.TLS) }

// Modality returns the table of an AE title, or nil.
func (d *DICOM) Modality(title string) *Modality {
	for _, m := range d.Modalities {
		if m.AETitle == title {
			return m
		}
	}
	return nil
}

func (c *Config) completeModalities(dir string) error {
	for n, m := range c.DICOM.Modalities {
		if err := c.completeModality(m, dir); err != nil {
			return fmt.Errorf("dicom.modalities, table %d: %w", n+1, err)
		}
	}
	return nil
}

func (c *Config) completeModality(m *Modality, dir string) error {
	if err := errors.Join(checkTitles("ae_title", m.AETitle), m.complete(dir)); err != nil {
		return err
	}
	switch {
	case c.DICOM.Modality(m.AETitle) != m:
		return fmt.Errorf("an earlier table has the ae_title %q", m.AETitle)
	case c.ArchiveOf(m.AETitle) == "":
		return fmt.Errorf("%q may not call Akin; add it to dicom.callers, or to the senders of an archive", m.AETitle)
	}
	return checkDICOMURL(m.URL, m.TLS)
}
