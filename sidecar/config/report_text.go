package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/sidecar/reporttext/hl7"
)

// ReportText governs the radiologists' own reports.
type ReportText struct {
	// StructuredReports takes the text of other authors' structured reports in the archives.
	StructuredReports bool `toml:"structured_reports"`
	// UnmatchedDays is how long the text of a message is kept before its images come, or after they have left.
	UnmatchedDays int `toml:"unmatched_days"`
}

// HL7 sets up the port that takes reports as HL7 version 2 messages. Without the table there is no port.
type HL7 struct {
	Endpoint
	// Archive names the one whose patient IDs the messages use.
	Archive string `toml:"archive"`
	// AssigningAuthority picks the patient ID among those of PID-3.
	AssigningAuthority string `toml:"assigning_authority"`
	AccessionField     string `toml:"accession_field"`
	// Charset applies where MSH-18 is empty.
	Charset string `toml:"charset"`
	// Senders are the values of MSH-3 that may send.
	Senders        []string `toml:"senders"`
	MaxConnections int      `toml:"max_connections"`
	MaxMessageKB   int      `toml:"max_message_kb"`
	Timeout        Duration `toml:"timeout"`
}

// These are the defaults of the table. Port 2575 is the one that IANA has registered for HL7.
const (
	defaultHL7Listen      = "127.0.0.1:2575"
	defaultHL7Connections = 16
	defaultHL7MessageKB   = 1024
	defaultHL7Timeout     = time.Minute
)

// hl7MessageLimitKB bounds the memory that one connection takes.
const hl7MessageLimitKB = 16 * 1024

// accessionFields has the number of each field of OBR that sites use for the accession number.
var accessionFields = map[string]int{"": 0, "OBR-2": 2, "OBR-3": 3, "OBR-18": 18, "OBR-19": 19, "OBR-20": 20}

// AccessionFieldNumber returns the number of the field of OBR that has the accession number, or 0 for the default.
func (h *HL7) AccessionFieldNumber() int { return accessionFields[h.AccessionField] }

// MaxMessageBytes returns the limit on the size of a message, which is also that of a report with its addenda.
func (h *HL7) MaxMessageBytes() int { return h.MaxMessageKB << 10 }

// TakesReportText tells whether any source of report text is turned on.
func (c *Config) TakesReportText() bool { return c.HL7 != nil || c.ReportText.StructuredReports }

func (c *Config) completeReportText(dir string) error {
	if err := checkRetentionDays("report_text.unmatched_days", c.ReportText.UnmatchedDays); err != nil {
		return err
	}
	if c.HL7 == nil {
		return nil
	}
	if err := c.HL7.complete(dir, c); err != nil {
		return fmt.Errorf("hl7: %w", err)
	}
	return nil
}

func (h *HL7) complete(dir string, c *Config) error {
	h.Listen = cmp.Or(h.Listen, defaultHL7Listen)
	h.MaxConnections = cmp.Or(h.MaxConnections, defaultHL7Connections)
	h.MaxMessageKB = cmp.Or(h.MaxMessageKB, defaultHL7MessageKB)
	h.Timeout.Duration = cmp.Or(h.Timeout.Duration, defaultHL7Timeout)
	if err := h.Endpoint.complete(dir); err != nil {
		return err
	}
	archives := c.ArchiveNames()
	if h.Archive == "" && len(c.Archives) == 1 {
		h.Archive = archives[0]
	}

	_, knownField := accessionFields[h.AccessionField]
	switch {
	case !slices.Contains(archives, h.Archive):
		return fmt.Errorf("archive must name the one whose patient IDs the messages use, which is one of %q", archives)
	case !knownField:
		return fmt.Errorf("accession_field is %q; it must be OBR-2, OBR-3, OBR-18, OBR-19 or OBR-20", h.AccessionField)
	case !hl7.KnownCharset(h.Charset):
		return fmt.Errorf(`charset is %q; it must be a name such as "8859/1" or "windows-1250"`, h.Charset)
	case h.MaxConnections < 1:
		return errors.New("max_connections must be above 0")
	case h.MaxMessageKB < 1 || h.MaxMessageKB > hl7MessageLimitKB:
		return fmt.Errorf("max_message_kb must be from 1 to %d", hl7MessageLimitKB)
	case !h.Loopback() && len(h.Senders) == 0:
		return fmt.Errorf("listening on %s, beyond loopback, needs senders, the values of MSH-3 that may send", h.Listen)
	}
	return nil
}
