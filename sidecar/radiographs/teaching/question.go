package teaching

import (
	"context"
	"fmt"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// Question is a stored question with the records of its images.
type Question struct {
	*record.Question
	// Shown has the images that still have the picture that was asked about.
	Shown []*record.Instance
}

// Protocol returns the site's own name for most of the images, or "" if they have none in common.
func (q *Question) Protocol() string {
	var names []string
	for _, i := range q.Shown {
		if name := protocolOf(i.Header); name != "" {
			names = append(names, name)
		}
	}
	name, count := commonest(names)
	if 2*count <= len(q.Shown) {
		return ""
	}
	return name
}

// IsExcepted tells that the answer does not hold for one of the images.
func (q *Question) IsExcepted(i *record.Instance) bool {
	for _, image := range q.Images {
		if image.Instance == i.ID {
			return image.Excepted
		}
	}
	return false
}

// Question returns the question with an ID, or [record.ErrNotFound].
func (t *Teaching) Question(ctx context.Context, id int64) (*Question, error) {
	return readQuestion(ctx, t.parts.Store.Queries, id)
}

func readQuestion(ctx context.Context, db store.Queries, id int64) (*Question, error) {
	stored, err := db.Question(ctx, id)
	if err != nil {
		return nil, err
	}
	return withImages(ctx, db, stored)
}

func withImages(ctx context.Context, db store.Queries, stored *record.Question) (*Question, error) {
	var ids []int64
	for _, image := range stored.Images {
		ids = append(ids, image.Instance)
	}
	records, err := db.InstancesByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	question := &Question{Question: stored}
	for _, image := range stored.Images {
		i := records[image.Instance]
		if i != nil && i.Pixels == image.Pixels {
			question.Shown = append(question.Shown, i)
		}
	}
	return question, nil
}

// AskAbout opens a question about images that a person has picked, such as a group that is filed under a wrong label.
func (t *Teaching) AskAbout(ctx context.Context, images []*record.Instance, person string) (*Question, error) {
	images = withoutRepeats(images)
	if len(images) == 0 || len(images) > MaxImages {
		return nil, record.Conflict(fmt.Sprintf("a question shows from 1 to %d images", MaxImages))
	}
	for _, i := range images {
		if i.Kind != record.Radiograph {
			return nil, radiographs.ErrNotRadiograph
		}
		if i.Archive != images[0].Archive {
			return nil, record.Conflict("the images of a question must all be in one archive")
		}
	}
	return t.ask(ctx, &record.Question{Reason: record.Picked, Suggestion: irma.Unknown, Person: person}, images)
}

// ask stores a question about some images of one archive.
func (t *Teaching) ask(ctx context.Context, q *record.Question, images []*record.Instance) (*Question, error) {
	q.Archive = images[0].Archive
	q.State = record.QuestionOpen
	q.At = time.Now()
	for _, i := range images {
		q.Images = append(q.Images, &record.QuestionImage{Instance: i.ID})
	}
	if err := t.parts.Store.Update(ctx, func(tx *store.Tx) error { return tx.AddQuestion(ctx, q) }); err != nil {
		return nil, err
	}
	return t.Question(ctx, q.ID)
}
