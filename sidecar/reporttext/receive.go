package reporttext

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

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
			changed, err := u.save(ctx, tx, settings.MaxMessageBytes())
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
