package store

import (
	"context"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

// addQuestion saves an answered question about the instances 1 and 2, of which the first is excepted.
func addQuestion(t *testing.T, s *Store) {
	q := &record.Question{Archive: "main", Reason: record.NoView, State: record.QuestionOpen, At: time.Now()}
	q.Images = []*record.QuestionImage{{Instance: 1, Excepted: true}, {Instance: 2}, {Instance: 99}}
	update(t, s, func(ctx context.Context, tx *Tx) {
		must(t, tx.AddQuestion(ctx, q))
		q.State = record.QuestionAnswered
		q.Code = irma.MustParseCode("****-2**-94*-***")
		must(t, tx.UpdateQuestion(ctx, q))
		act := record.Act{Code: &q.Code, Question: q.ID}
		_, err := tx.SaveWork(ctx, &record.Work{Archive: "main", Pixels: "absent", Topic: record.TeachingTopic, Act: act})
		must(t, err)
	})
}

// checkQuestions reads what [addQuestion] has written.
func checkQuestions(t *testing.T, s *Store) {
	ctx := t.Context()
	q, err := s.Question(ctx, 1)
	must(t, err)
	expect(t, q.Code.String(), "****-2**-94*-***")
	expect(t, len(q.Images), 2)
	expect(t, got(s.AnsweredImages(ctx, []string{"main"}, 5)), []int64{2})
	expect(t, got(s.CountAnswers(ctx, []string{"other"})), 0)
	expect(t, count(s.LatestAnswers(ctx, nil, 5)), 1)
	expect(t, count(s.ClosedQuestionsOn(ctx, []int64{1})), 1)
	expect(t, count(s.OpenQuestions(ctx, time.Time{})), 0)
	expect(t, got(s.CountTeachingWork(ctx)), 1)
	expect(t, got(s.Count(ctx, record.Selection{Taught: true})), 0)
	work, err := s.WorkOfQuestion(ctx, 1)
	must(t, err)
	expect(t, len(work), 1)
}
