package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

const selectQuestions = `SELECT id, archive, reason, suggestion, state, person, at, code FROM questions`

func questionFields(q *record.Question) []any {
	asked := []any{&q.ID, &q.Archive, &q.Reason, asCode{&q.Suggestion}}
	return append(asked, &q.State, &q.Person, asMillis{&q.At}, asCode{&q.Code})
}

func questionImageFields(i *record.QuestionImage) []any {
	return []any{&i.Question, &i.Instance, &i.Pixels, &i.Excepted}
}

// asCode scans an IRMA code that is kept as text.
type asCode struct{ code *irma.Code }

func (c asCode) Scan(source any) error { return c.code.UnmarshalText(fmt.Appendf(nil, "%s", source)) }

// AddQuestion stores a new question, and sets its ID. It leaves out the images that have left the catalogue.
func (tx *Tx) AddQuestion(ctx context.Context, q *record.Question) (err error) {
	const insert = `INSERT INTO questions (archive, reason, suggestion, state, person, at, code)
		VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id`
	values := []any{q.Archive, q.Reason, q.Suggestion.String(), q.State, q.Person, q.At.UnixMilli(), q.Code.String()}
	q.ID, err = queryValue[int64](ctx, tx.Queries, insert, values...)
	if err != nil {
		return err
	}
	const insertImage = `INSERT INTO question_images (question, place, instance, pixels, excepted)
		SELECT CAST($1 AS BIGINT), CAST($2 AS INTEGER), id, pixels, FALSE FROM instances WHERE id = $3`
	for place, image := range q.Images {
		if err := tx.exec(ctx, insertImage, q.ID, place, image.Instance); err != nil {
			return err
		}
	}
	return nil
}

// UpdateQuestion writes what has become of a question.
func (tx *Tx) UpdateQuestion(ctx context.Context, q *record.Question) error {
	const update = `UPDATE questions SET state = $2, person = $3, at = $4, code = $5 WHERE id = $1`
	if err := tx.exec(ctx, update, q.ID, q.State, q.Person, q.At.UnixMilli(), q.Code.String()); err != nil {
		return err
	}
	const updateImage = `UPDATE question_images SET excepted = $3 WHERE question = $1 AND instance = $2`
	for _, image := range q.Images {
		if err := tx.exec(ctx, updateImage, q.ID, image.Instance, image.Excepted); err != nil {
			return err
		}
	}
	return nil
}

// Question returns the question with an ID, or [record.ErrNotFound].
func (q Queries) Question(ctx context.Context, id int64) (*record.Question, error) {
	found, err := q.questions(ctx, ` WHERE id = $1`, id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, record.ErrNotFound
	}
	return found[0], nil
}

// OpenQuestions returns the questions that were asked since a time and are still open, the latest first.
func (q Queries) OpenQuestions(ctx context.Context, since time.Time) ([]*record.Question, error) {
	const condition = ` WHERE state = $1 AND at >= $2 ORDER BY at DESC, id DESC`
	return q.questions(ctx, condition, record.QuestionOpen, since.UnixMilli())
}

// ClosedQuestionsOn returns the answered and the skipped questions that showed any of some images.
func (q Queries) ClosedQuestionsOn(ctx context.Context, instanceIDs []int64) ([]*record.Question, error) {
	showing := `SELECT question FROM question_images WHERE instance IN ` + idList(instanceIDs)
	return q.questions(ctx, ` WHERE state <> $1 AND id IN (`+showing+`)`, record.QuestionOpen)
}

// answeredIn selects the answered questions of some archives. A nil list stands for all archives.
func answeredIn(archives []string) *conditions {
	c := new(conditions)
	c.add("state = ?", record.QuestionAnswered)
	addOneOf(c, "archive", archives)
	return c
}

// CountAnswers returns the number of answered questions in some archives. A nil list stands for all archives.
func (q Queries) CountAnswers(ctx context.Context, archives []string) (int, error) {
	c := answeredIn(archives)
	return queryValue[int](ctx, q, `SELECT COUNT(*) FROM questions`+c.where(), c.args...)
}

// LatestAnswers returns up to limit of the questions that [Queries.CountAnswers] counts, the latest first.
func (q Queries) LatestAnswers(ctx context.Context, archives []string, limit int) ([]*record.Question, error) {
	c := answeredIn(archives)
	return q.questions(ctx, c.where()+newestFirst("at", limit), c.args...)
}

// AnsweredImages returns the IDs of up to limit images for which an answer holds, in some archives.
// It takes the first image of every answer before the second of any, so that a short list still has every answer.
func (q Queries) AnsweredImages(ctx context.Context, archives []string, limit int) ([]int64, error) {
	c := answeredIn(archives)
	c.add("NOT excepted")
	query := `SELECT instance FROM question_images JOIN questions ON id = question` + c.where() +
		` ORDER BY place, question DESC LIMIT ` + strconv.Itoa(limit)
	return queryValues[int64](ctx, q, query, c.args...)
}

// questions returns the questions that the end of a query selects, with their images.
func (q Queries) questions(ctx context.Context, condition string, args ...any) ([]*record.Question, error) {
	found, err := queryAll(ctx, q, questionFields, selectQuestions+condition, args...)
	if err != nil {
		return nil, err
	}
	var ids []int64
	byID := map[int64]*record.Question{}
	for _, question := range found {
		ids = append(ids, question.ID)
		byID[question.ID] = question
	}
	query := `SELECT question, instance, pixels, excepted FROM question_images
		WHERE question IN ` + idList(ids) + ` ORDER BY question, place`
	images, err := queryAll(ctx, q, questionImageFields, query)
	for _, image := range images {
		question := byID[image.Question]
		question.Images = append(question.Images, image)
	}
	return found, err
}

// answersAQuestion is the condition of the partial index on work, which a query must repeat word for word.
const answersAQuestion = `question > 0`

// WorkOfQuestion returns the answers to a question and their withdrawals, even on pictures that are absent.
func (q Queries) WorkOfQuestion(ctx context.Context, id int64) (record.History, error) {
	work, err := queryAll(ctx, q, workFields, selectWork+` WHERE question = $1 AND `+answersAQuestion, id)
	return record.NewHistory(work), err
}

// CountTeachingWork returns how many times a picture has been given an answer, or has had one withdrawn.
func (q Queries) CountTeachingWork(ctx context.Context) (int, error) {
	return queryValue[int](ctx, q, `SELECT COUNT(*) FROM work WHERE `+answersAQuestion)
}
