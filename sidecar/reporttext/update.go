package reporttext

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/hl7"
	"example.com/akin/sidecar/reporttext/mention"
	"example.com/akin/sidecar/store"
)

// This file decides what a message does to the report that is stored under its patient and accession number.

// update is what a message does to one report.
type update struct {
	action hl7.Action
	text   *record.ReportText
}

// save applies the update, and returns the images that it has changed.
// It refuses an addendum that would make the report larger than maxBytes.
func (u update) save(ctx context.Context, tx *store.Tx, maxBytes int) ([]*record.Instance, error) {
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
	if err != nil {
		return nil, err
	}
	if u.action == hl7.Amend && isSigned(stored) {
		u.action = hl7.Append
		u.text.Status = record.CorrectedText
	}
	if u.isOvertakenBy(stored) {
		return nil, nil
	}
	updated := u.appliedTo(stored)
	gainsAddendum := u.action == hl7.Append && updated.Text != stored.Text
	if gainsAddendum && len(updated.Text) > maxBytes {
		const format = "with this addendum the report would be larger than %d bytes; see hl7.max_message_kb"
		return nil, &hl7.Fault{Condition: hl7.DataTypeError, Reason: fmt.Sprintf(format, maxBytes)}
	}
	return tx.SaveReportText(ctx, updated, stored)
}

func isSigned(text *record.ReportText) bool {
	return text.Text != "" && (text.Status == record.FinalText || text.Status == record.CorrectedText)
}

// isOvertakenBy tells whether the update is a repeat, or is older than the stored report.
func (u update) isOvertakenBy(stored *record.ReportText) bool {
	text := u.text
	if slices.Contains(stored.Messages, text.Messages[0]) {
		return true
	}
	// A signed report outranks a preliminary one, whichever comes first and whatever their times say.
	if isSigned(stored) && text.Status == record.PreliminaryText {
		return true
	}
	if isSigned(text) && u.action == hl7.Replace && stored.Status == record.PreliminaryText {
		return false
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
	// An addendum may come with the report that it adds to.
	case u.action == hl7.Append && !hasLines(text.Text, stored.Text):
		text.Text = strings.TrimSpace(stored.Text + "\n\n" + text.Text)
		text.Words = mention.Words(text.Text)
	}
	return &text
}

// hasLines tells whether a report has some lines, each as a whole line. A part of a line may mean the opposite of it.
func hasLines(report, lines string) bool {
	return strings.Contains("\n"+report+"\n", "\n"+lines+"\n")
}
