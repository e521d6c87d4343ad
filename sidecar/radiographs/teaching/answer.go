package teaching

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Answer is what a person says of the images of a question.
type Answer struct {
	Person string
	// Code may state only some axes. Any side is dropped, since a group has left and right limbs alike.
	Code irma.Code
	// Except has the SOP Instance UIDs of the images for which the code does not hold.
	Except []string
}

// NotShown is the error of an answer that excepts an image which its question does not show. It is the image's UID.
type NotShown string

func (uid NotShown) Error() string {
	return fmt.Sprintf("the question does not show the image %.64q; fetch the question again", string(uid))
}

// Answer gives a code to the images of a question, but for those excepted. It writes no report in the person's name.
func (t *Teaching) Answer(ctx context.Context, id int64, answer Answer) (*Question, error) {
	code := answer.Code.WithoutSide()
	err := t.parts.Catalogue.AddWorkOnMany(ctx, answer.Person, func(tx *store.Tx) ([]*record.Work, error) {
		q, err := readUnanswered(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		excepted, err := q.find(answer.Except)
		if err != nil {
			return nil, err
		}
		for _, image := range q.Images {
			image.Excepted = excepted[image.Instance]
		}
		var work []*record.Work
		for _, i := range q.Shown {
			if !excepted[i.ID] {
				work = append(work, record.NewWork(i, record.TeachingTopic, record.Act{Code: &code, Question: id}))
			}
		}
		q.Code = code
		return work, q.setState(ctx, tx, record.QuestionAnswered, answer.Person)
	})
	if err != nil {
		return nil, err
	}
	return t.Question(ctx, id)
}

// Skip closes a question without an answer. Its images are not asked about again.
func (t *Teaching) Skip(ctx context.Context, id int64, person string) (*Question, error) {
	err := t.parts.Store.Update(ctx, func(tx *store.Tx) error {
		q, err := readUnanswered(ctx, tx, id)
		if err != nil {
			return err
		}
		return q.setState(ctx, tx, record.QuestionSkipped, person)
	})
	if err != nil {
		return nil, err
	}
	return t.Question(ctx, id)
}

// Undo withdraws a question's answer from every picture, even one that is absent, and opens the question again.
// It also opens a question that was skipped.
func (t *Teaching) Undo(ctx context.Context, id int64, person string) (*Question, error) {
	err := t.parts.Catalogue.AddWorkOnMany(ctx, person, func(tx *store.Tx) ([]*record.Work, error) {
		q, err := readQuestion(ctx, tx.Queries, id)
		if err != nil || q.State == record.QuestionOpen {
			return nil, err
		}
		history, err := tx.WorkOfQuestion(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, image := range q.Images {
			image.Excepted = false
		}
		q.Code = irma.Unknown
		return withdrawalsOf(history), q.setState(ctx, tx, record.QuestionOpen, person)
	})
	if err != nil {
		return nil, err
	}
	return t.Question(ctx, id)
}

// withdrawalsOf returns a withdrawal for each picture on which one question's last work is an answer.
func withdrawalsOf(history record.History) (withdrawals []*record.Work) {
	seen := map[string]bool{}
	for _, w := range slices.Backward(history) {
		if !seen[w.Pixels] && !w.Withdrawn {
			withdrawal := *w
			withdrawal.Act = record.Act{Withdrawn: true, Question: w.Question}
			withdrawals = append(withdrawals, &withdrawal)
		}
		seen[w.Pixels] = true
	}
	return withdrawals
}

// readUnanswered returns a question, or a [record.Conflict] if it has an answer.
func readUnanswered(ctx context.Context, tx *store.Tx, id int64) (*Question, error) {
	q, err := readQuestion(ctx, tx.Queries, id)
	if err != nil {
		return nil, err
	}
	if q.State == record.QuestionAnswered {
		return nil, record.Conflict(q.Person + " has answered this question; undo that answer to give another")
	}
	return q, nil
}

// find returns the set of the IDs of the shown images that have some UIDs.
func (q *Question) find(uids []string) (map[int64]bool, error) {
	ids := map[int64]bool{}
	for _, uid := range uids {
		place := slices.IndexFunc(q.Shown, func(i *record.Instance) bool { return i.SOPInstanceUID == uid })
		if place < 0 {
			// To pass over a mistyped UID would give the code to the very image that the person meant to except.
			return nil, NotShown(uid)
		}
		ids[q.Shown[place].ID] = true
	}
	return ids, nil
}

func (q *Question) setState(ctx context.Context, tx *store.Tx, state record.QuestionState, person string) error {
	q.State = state
	q.Person = person
	q.At = time.Now()
	return tx.UpdateQuestion(ctx, q.Question)
}
