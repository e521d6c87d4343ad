package store

import (
	"context"
	"testing"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// textAbout returns a structured report's text about an image's study.
func textAbout(i *record.Instance, words ...string) *record.ReportText {
	text := &record.ReportText{Patient: i.PatientKey(), PatientAlias: i.PatientKey(), Archive: i.Archive}
	text.Text = "A report"
	text.Words = words
	text.Object.StudyInstanceUID = i.StudyInstanceUID
	text.Object.SOPInstanceUID = "8." + i.SOPInstanceUID
	return text
}

func saveText(t *testing.T, s *Store, text, earlier *record.ReportText) {
	update(t, s, func(ctx context.Context, tx *Tx) {
		_, err := tx.SaveReportText(ctx, text, earlier)
		must(t, err)
	})
}

func addReportText(t *testing.T, s *Store) {
	i, err := s.InstanceByID(t.Context(), 1)
	must(t, err)
	saveText(t, s, textAbout(i, "effusion", "or", "плевра"), nil)
}

// saying returns those of the first IDs that pass a filter on words.
func saying(t *testing.T, s *Store, words ...string) []int64 {
	filter, err := s.Resolve(t.Context(), record.Filter{Says: words})
	must(t, err)
	ids := []int64{}
	for id := range int64(10) {
		if filter.Found.Has(id) {
			ids = append(ids, id)
		}
	}
	expect(t, count(s.Instances(t.Context(), record.Selection{Filter: record.Filter{Says: words}}, 10)), len(ids))
	return ids
}

func checkReportText(t *testing.T, s *Store) {
	ctx := t.Context()
	expect(t, saying(t, s, "effusion", "or", "плевра"), []int64{1})
	expect(t, saying(t, s, "effusion", "fracture"), []int64{})
	expect(t, saying(t, s, "effus"), []int64{})
	if isPostgres(s) {
		expect(t, got(s.NearestVectors(ctx, new(radiograph.Key), record.Filter{Says: []string{"effusion"}}, 5)), []int64{1})
	}
	expect(t, got(s.IssuersInTextsOf(ctx, "Jörg")), []string{"main"})
	expect(t, got(s.OtherIssuersInTexts(ctx, record.Patient{Issuer: "other", ID: "Jörg"})), []string{"main"})

	waiting := &record.ReportText{Patient: `main\Eve`, PatientAlias: `main\Eve`, Accession: "A1", Text: "Early"}
	saveText(t, s, waiting, nil)
	expect(t, got(s.CountUnmatchedMessages(ctx)), 1)
	must(t, s.DeleteUnmatchedMessages(ctx, time.Now().Add(-time.Hour)))
	expect(t, count(s.StructuredReportTexts(ctx, record.TextSelection{Archive: "main"}, 5)), 1)
	_, err := s.MessageText(ctx, waiting)
	must(t, err)
	must(t, s.DeleteUnmatchedMessages(ctx, soon()))
	expect(t, got(s.CountUnmatchedMessages(ctx)), 0)
}

// checkUnmatching follows the text of a message through a patient merge.
func checkUnmatching(t *testing.T, s *Store) {
	ctx := t.Context()
	i := newInstance("merged", record.Radiograph, "Old")
	i.Pixels = "picture"
	i.Attributes = map[string]string{record.AccessionAttribute: "A1"}
	saveInstance(t, s, i, nil)
	saveText(t, s, &record.ReportText{Patient: i.PatientKey(), PatientAlias: i.PatientKey(), Accession: "A1"}, nil)
	expect(t, got(s.CountUnmatchedMessages(ctx)), 0)

	i.Patient.ID = "New"
	saveInstance(t, s, i, nil)
	expect(t, got(s.CountUnmatchedMessages(ctx)), 1)
	deleteInstance(t, s, i)
	expect(t, got(s.IssuersInTextsOf(ctx, "New")), []string{"main"})
	update(t, s, func(ctx context.Context, tx *Tx) { must(t, tx.deleteTextsOf(ctx, i.PatientKey())) })
	expect(t, got(s.CountUnmatchedMessages(ctx)), 0)
}

func TestTheCommonWordsInMemoryFollowEveryChange(t *testing.T) {
	s := openSQLite(t)
	first := addRadiograph(t, s, "1", "Ann", 0)
	second := addRadiograph(t, s, "2", "Bea", 0)
	text := textAbout(first, "effusion")
	saveText(t, s, text, nil)
	must(t, s.loadCommonWords(t.Context(), 1))
	expect(t, len(s.words.byWord), 1)
	expect(t, saying(t, s, "effusion"), []int64{1})

	saveText(t, s, textAbout(second, "effusion"), nil)
	expect(t, saying(t, s, "effusion"), []int64{1, 2})
	saveText(t, s, textAbout(first), text)
	expect(t, saying(t, s, "effusion"), []int64{2})
	second.Patient.ID = "Cat"
	saveInstance(t, s, second, nil)
	expect(t, saying(t, s, "effusion"), []int64{})
	must(t, s.Verify(t.Context()))
}
