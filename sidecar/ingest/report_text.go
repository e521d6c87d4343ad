package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// This file keeps the text of other authors' structured reports in line with the archive.

// wantsTextOf tells whether the objects of a SOP class are read for their text.
func (in *Ingest) wantsTextOf(sopClass string) bool {
	return in.parts.Config.ReportText.StructuredReports && intake.MayHaveText(sopClass)
}

// readText returns the text of a radiologist's structured report, or nil.
func (x *indexer) readText(object *dicomio.Object, content *Content) *record.ReportText {
	if !x.wantsTextOf(content.SOPClassUID) {
		return nil
	}
	text := intake.ReportText(object.Dataset)
	if text == nil {
		return nil
	}
	text.Archive = x.name
	text.Patient = content.PatientKey()
	text.PatientAlias = text.Patient
	return text
}

// admitText stores the text of a structured report, and any drawings that it has too.
// drawingErr is the error of reading those.
func (x *indexer) admitText(ctx context.Context, task record.Task, decoded *archiveObject, drawingErr error) error {
	text := decoded.text
	name := text.Object
	// Orthanc's plugin tells of a deletion by this ID alone, however Akin heard of the report.
	likelyID := orthanc.InstanceID(decoded.Patient.ID, name.StudyInstanceUID, name.SeriesInstanceUID, name.SOPInstanceUID)
	text.Object.ArchiveID = cmp.Or(task.ArchiveID, likelyID)
	if err := x.parts.Store.Update(ctx, func(tx *store.Tx) error { return saveText(ctx, tx, text) }); err != nil {
		return err
	}

	origin := x.originOf(task, nil)
	if _, drawsNothing := errors.AsType[intake.Skip](drawingErr); drawsNothing {
		if err := x.parts.Store.ClearRefusal(ctx, x.name, name.SOPInstanceUID); err != nil {
			return err
		}
		return x.parts.Drawings.SetDrawings(ctx, origin, name.SOPInstanceUID, nil)
	}
	if drawingErr != nil {
		return unusableError{drawingErr}
	}
	_, _, err := x.admit(ctx, &decoded.Content, origin)
	return err
}

// saveText checks the blocklist within the transaction, so that no text slips in while its patient is being forgotten.
func saveText(ctx context.Context, tx *store.Tx, text *record.ReportText) error {
	uid := text.Object.SOPInstanceUID
	forgotten, err := tx.Forgotten(ctx, text.Archive, uid, text.Patient)
	if err != nil {
		return err
	}
	if forgotten {
		return record.ErrForgotten
	}
	stored, err := findText(ctx, tx.Queries, record.TextSelection{Archive: text.Archive, ObjectUID: uid})
	if err != nil || sameAsStored(text, stored) {
		return err
	}
	_, err = tx.SaveReportText(ctx, text, stored)
	return err
}

func sameAsStored(text, stored *record.ReportText) bool {
	a, errA := json.Marshal(text)
	b, errB := json.Marshal(stored)
	return errA == nil && errB == nil && slices.Equal(a, b)
}

// findText returns the text of the one structured report that a selection names, or nil.
func findText(ctx context.Context, q store.Queries, selection record.TextSelection) (*record.ReportText, error) {
	if selection.ObjectUID == "" && selection.ArchiveID == "" {
		return nil, nil
	}
	found, err := q.StructuredReportTexts(ctx, selection, 1)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// textOf returns the text of the structured report with a UID, or nil.
func (in *Ingest) textOf(ctx context.Context, archive, uid string) (*record.ReportText, error) {
	return findText(ctx, in.parts.Store.Queries, record.TextSelection{Archive: archive, ObjectUID: uid})
}

// removeText removes the text of the structured report with a UID, if there is one.
func (in *Ingest) removeText(ctx context.Context, archive, uid string) error {
	text, err := in.textOf(ctx, archive, uid)
	if text == nil {
		return err
	}
	return in.parts.Store.Update(ctx, func(tx *store.Tx) error { return tx.DeleteReportText(ctx, text) })
}

// removeTextIfGone removes the text of one structured report if the archive says that it no longer has it.
func (x *indexer) removeTextIfGone(ctx context.Context, selection record.TextSelection) error {
	selection.Archive = x.name
	text, err := findText(ctx, x.parts.Store.Queries, selection)
	if text == nil {
		return err
	}
	held, err := x.holds(ctx, text.Object)
	if held || err != nil {
		return err
	}
	return x.removeText(ctx, x.name, text.Object.SOPInstanceUID)
}

// eachTextObject calls visit for each selected structured report whose text is stored. No query is open during a call.
func (x *indexer) eachTextObject(
	ctx context.Context, selection record.TextSelection, visit func(event.Instance) error,
) error {
	const pageSize = 256
	selection.Archive = x.name
	for {
		page, err := x.parts.Store.StructuredReportTexts(ctx, selection, pageSize)
		if err != nil {
			return err
		}
		for _, text := range page {
			if err := visit(text.Object); err != nil {
				return err
			}
			selection.Before = text.ID
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// checkTextsBeside asks about the structured reports in the studies of some images.
func (w *deletionWatch) checkTextsBeside(ctx context.Context, images []event.Instance, found *findings) error {
	selection := record.TextSelection{Studies: []string{}}
	for _, image := range images {
		selection.Studies = append(selection.Studies, image.StudyInstanceUID)
	}
	selection.Studies = slices.Compact(selection.Studies)
	var objects []event.Instance
	err := w.eachTextObject(ctx, selection, func(object event.Instance) error {
		objects = append(objects, object)
		return nil
	})
	if err != nil || len(objects) == 0 {
		return err
	}
	return w.checkObjects(ctx, objects, found)
}

// ReconsiderSkippedTexts lets the next backfill or reconciliation fetch the structured reports that were skipped while
// their text was not wanted. It does so once each time that the setting is turned on.
func (in *Ingest) ReconsiderSkippedTexts(ctx context.Context) error {
	const note = "structured reports"
	notes := in.parts.Store.Notes("report text")
	isOn := in.parts.Config.ReportText.StructuredReports
	var wasOn bool
	if _, err := notes.Get(ctx, note, &wasOn); err != nil || wasOn == isOn {
		return err
	}
	if isOn {
		if err := in.parts.Store.ClearSkips(ctx, intake.CausesOfSkippedTexts()); err != nil {
			return err
		}
	}
	return notes.Put(ctx, map[string]any{note: isOn})
}
