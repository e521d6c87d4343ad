package reporttext

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/hl7"
	"example.com/akin/sidecar/reporttext/mention"
	"example.com/akin/sidecar/store"
)

// Receive stores all the reports of a message or none, and returns the images that they have changed.
// The error is an [*hl7.Fault] if the message is at fault.
//
// A report on a forgotten patient is dropped without an error, since a sender would otherwise send it again and again.
func (t *Texts) Receive(ctx context.Context, block hl7.Block) ([]*record.Instance, error) {
	if block.Err != nil {
		return nil, block.Err
	}
	settings := t.cfg.HL7
	message, err := hl7.Parse(block.Data, settings.Charset)
	if err != nil {
		return nil, err
	}
	application, controlID := block.Sender()
	if len(settings.Senders) > 0 && !slices.Contains(settings.Senders, application) {
		return nil, &hl7.Fault{Condition: hl7.UnknownKeyIdentifier, Reason: "MSH-3 is not among hl7.senders"}
	}
	results, err := message.Results(settings.AccessionFieldNumber())
	if err != nil {
		return nil, err
	}
	var updates []update
	for _, result := range results {
		text, err := t.textOf(result, controlID)
		if err != nil {
			return nil, err
		}
		updates = append(updates, update{action: result.Action, text: text})
	}

	var images []*record.Instance
	err = t.db.Update(ctx, func(tx *store.Tx) error {
		for _, u := range updates {
			changed, err := u.save(ctx, tx)
			if err != nil {
				return err
			}
			images = append(images, changed...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return images, nil
}

// maxIdentifierLength is in bytes. DICOM allows 64 characters, and PostgreSQL cannot index thousands.
const maxIdentifierLength = 256

func (t *Texts) textOf(result hl7.Result, controlID string) (*record.ReportText, error) {
	patient, alias, err := t.patientKeys(result.Patient)
	if err != nil {
		return nil, err
	}
	if max(len(patient), len(result.Accession)) > maxIdentifierLength {
		return nil, &hl7.Fault{Condition: hl7.DataTypeError, Reason: "the patient ID or the accession number is too long"}
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q", controlID, result.Action, result.Status, result.Text))
	return &record.ReportText{
		Patient:      patient,
		PatientAlias: alias,
		BirthDate:    result.BirthDate,
		Status:       statusOf(result),
		Author:       result.Author,
		WrittenAt:    result.WrittenAt,
		Text:         result.Text,
		Words:        mention.Words(result.Text),
		Accession:    result.Accession,
		SentAt:       result.SentAt,
		Messages:     []string{fmt.Sprintf("%x", digest[:8])},
	}, nil
}

// statusOf reads the codes of the HL7 tables 0123 and 0085.
func statusOf(result hl7.Result) record.TextStatus {
	switch {
	case result.Action == hl7.Withdraw:
		return record.WithdrawnText
	case result.Action == hl7.Finalise:
		return record.FinalText
	case result.Status == "C" || result.Status == "M":
		return record.CorrectedText
	case slices.Contains([]string{"P", "R", "A", "S"}, result.Status):
		return record.PreliminaryText
	}
	return record.FinalText
}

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

// update is what a message does to one report.
type update struct {
	action hl7.Action
	text   *record.ReportText
}

// save applies the update, and returns the images that it has changed.
func (u update) save(ctx context.Context, tx *store.Tx) ([]*record.Instance, error) {
	for _, key := range []string{u.text.Patient, u.text.PatientAlias} {
		forgotten, err := tx.Blocked(ctx, record.ForgottenPatient(key))
		if forgotten || err != nil {
			return nil, err
		}
	}
	stored, err := tx.MessageText(ctx, u.text)
	if errors.Is(err, record.ErrNotFound) {
		return tx.SaveReportText(ctx, u.text, nil)
	}
	if err != nil || u.isOvertakenBy(stored) {
		return nil, err
	}
	return tx.SaveReportText(ctx, u.appliedTo(stored), stored)
}

// isOvertakenBy tells whether the update is a repeat, or is older than the stored report.
func (u update) isOvertakenBy(stored *record.ReportText) bool {
	text := u.text
	if slices.Contains(stored.Messages, text.Messages[0]) {
		return true
	}
	isSigned := stored.Status == record.FinalText || stored.Status == record.CorrectedText
	if isSigned && stored.Text != "" && text.Status == record.PreliminaryText {
		return true
	}
	bothWritten := !text.WrittenAt.IsZero() && !stored.WrittenAt.IsZero()
	if bothWritten && !text.WrittenAt.Equal(stored.WrittenAt) {
		return text.WrittenAt.Before(stored.WrittenAt)
	}
	return !text.SentAt.IsZero() && text.SentAt.Before(stored.SentAt)
}

// rememberedMessages is how many digests a report keeps. A repeat of an earlier message is known by its time.
const rememberedMessages = 32

// appliedTo returns the report as it is after the update.
func (u update) appliedTo(stored *record.ReportText) *record.ReportText {
	text := *u.text
	text.Messages = slices.Concat(text.Messages, stored.Messages)
	text.Messages = text.Messages[:min(len(text.Messages), rememberedMessages)]
	text.BirthDate = cmp.Or(text.BirthDate, stored.BirthDate)
	if text.Patient == text.PatientAlias {
		// This message names no authority, and an earlier one may have.
		text.Patient = stored.Patient
	}

	isAppendedAlready := u.action == hl7.Append && hasLines(stored.Text, text.Text)
	switch {
	case u.action == hl7.Finalise || isAppendedAlready:
		text.Text = stored.Text
		text.Words = stored.Words
		text.Author = cmp.Or(text.Author, stored.Author)
	case u.action == hl7.Append:
		text.Text = strings.TrimSpace(stored.Text + "\n\n" + text.Text)
		text.Words = mention.Words(text.Text)
	}
	return &text
}

// hasLines tells whether a report has some lines, each as a whole line. A part of a line may mean the opposite of it.
func hasLines(report, lines string) bool {
	return strings.Contains("\n"+report+"\n", "\n"+lines+"\n")
}
