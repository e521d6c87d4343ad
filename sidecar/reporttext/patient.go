package reporttext

import (
	"cmp"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/hl7"
)

// This file decides which patient a message is about.

// patientKeys returns the [record.ReportText.Patient] and its alias for the identifiers of PID-3.
func (t *Texts) patientKeys(identifiers []hl7.Identifier) (patient, alias string, err error) {
	settings := t.cfg.HL7
	issuer := t.cfg.PatientIn(settings.Archive, record.Patient{}).Issuer
	authority := settings.AssigningAuthority
	// An archive's issuer is its name unless one is configured, and that says nothing of who assigns its IDs.
	if authority == "" && issuer != settings.Archive {
		authority = issuer
	}
	chosen, err := chooseIdentifier(identifiers, authority)
	if err != nil {
		return "", "", err
	}
	patient = record.Patient{Issuer: cmp.Or(chosen.Authority, authority, issuer), ID: chosen.ID}.Key("")
	alias = record.Patient{Issuer: issuer, ID: chosen.ID}.Key("")
	return patient, alias, nil
}

// chooseIdentifier returns the one identifier that images have as their patient ID. It never guesses between two.
// The authority is "" if it is not known.
func chooseIdentifier(identifiers []hl7.Identifier, authority string) (hl7.Identifier, error) {
	keep := func(wanted func(hl7.Identifier) bool) []hl7.Identifier {
		return slices.DeleteFunc(slices.Clone(identifiers), func(i hl7.Identifier) bool { return !wanted(i) })
	}
	if authority != "" {
		ofAuthority := keep(func(i hl7.Identifier) bool { return i.Authority == authority })
		if len(ofAuthority) == 0 {
			ofAuthority = keep(func(i hl7.Identifier) bool { return i.Authority == "" })
		}
		identifiers = ofAuthority
	}
	if len(identifiers) > 1 {
		// These are a medical record number and a patient's internal identifier (table 0203).
		identifiers = keep(func(i hl7.Identifier) bool { return i.Type == "MR" || i.Type == "PI" })
	}
	// The backslash parts the issuer from the ID in a patient key, and DICOM allows it in neither.
	if len(identifiers) != 1 || strings.Contains(identifiers[0].Authority+identifiers[0].ID, `\`) {
		const reason = "PID-3 does not have exactly one ID of the archive's; see hl7.assigning_authority"
		return hl7.Identifier{}, &hl7.Fault{Condition: hl7.UnknownKeyIdentifier, Reason: reason}
	}
	return identifiers[0], nil
}
