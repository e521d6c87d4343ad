package teaching

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// reservedFor is how long the images of an open question are kept out of other people's questions.
const reservedFor = 30 * time.Minute

// Request says who wants a question, and about what.
type Request struct {
	Person string
	// Filter must admit only the archives that the person may see.
	Filter record.Filter
	// Queue names a review queue, to be asked only about its images. It may be empty.
	Queue outbox.Hold
}

// Next returns the question that gains most, or nil if nothing is worth asking.
// A person gets the same question again until they answer or skip it, and nobody else is shown its images meanwhile.
func (t *Teaching) Next(ctx context.Context, request Request) (*Question, error) {
	ctx, unlock, err := t.parts.Store.Locks().Lock(ctx, "teaching")
	if err != nil {
		return nil, err
	}
	defer unlock()

	open, err := t.parts.Store.OpenQuestions(ctx, time.Now().Add(-reservedFor))
	if err != nil {
		return nil, err
	}
	reserved := map[int64]bool{}
	for _, stored := range open {
		if stored.Person != request.Person {
			for _, image := range stored.Images {
				reserved[image.Instance] = true
			}
			continue
		}
		question, err := withImages(ctx, t.parts.Store.Queries, stored)
		if err != nil || request.fits(question) {
			return question, err
		}
	}

	group, err := t.bestGroup(ctx, request, reserved)
	if err != nil || group == nil {
		return nil, err
	}
	question := &record.Question{Reason: reasonFor(group), Suggestion: suggest(group), Person: request.Person}
	if request.Queue != "" {
		question.Reason = record.QuestionReason(request.Queue)
	}
	var images []*record.Instance
	for _, c := range group {
		images = append(images, c.Instance)
	}
	return t.ask(ctx, question, images)
}

// fits tells whether an open question is one that the request could have got, and is still worth an answer.
func (r Request) fits(q *Question) bool {
	queue := outbox.Hold(q.Reason)
	if queue != outbox.Unsure && queue != outbox.HeaderDisagrees {
		queue = ""
	}
	isUnfit := func(i *record.Instance) bool {
		_, said := personsCode(i)
		return said || !r.Filter.AdmitsRecord(i)
	}
	sameSource := queue == r.Queue && q.Reason != record.Picked
	return sameSource && len(q.Shown) > 0 && !slices.ContainsFunc(q.Shown, isUnfit)
}

// bestGroup returns the images to ask about, or nil. It leaves out the reserved ones.
func (t *Teaching) bestGroup(ctx context.Context, request Request, reserved map[int64]bool) ([]*candidate, error) {
	sample, err := t.sampleFor(ctx, request)
	if err != nil {
		return nil, err
	}
	answered, err := t.answeredImages(ctx, request.Filter.Archives)
	if err != nil {
		return nil, err
	}
	pool, err := t.pool(ctx, withoutRepeats(sample, answered))
	if err != nil {
		return nil, err
	}
	markUnlikeGroups(pool)
	s := search{teaching: t, request: request, reserved: reserved}
	candidates, closed, err := s.candidatesAmong(ctx, pool)
	if err != nil {
		return nil, err
	}
	group := choose(candidates, closed)

	catalogueHasMore := len(sample) == sampleSize && request.Queue == ""
	if group == nil || len(group) == MaxImages || !catalogueHasMore {
		return group, nil
	}
	return s.fillUp(ctx, group, pool)
}

// sampleFor returns the images among which a question is chosen. A review queue is worked through from its newest.
func (t *Teaching) sampleFor(ctx context.Context, request Request) ([]*record.Instance, error) {
	selection := radiographsIn(request.Filter)
	if request.Queue == "" {
		return t.sample(ctx, selection)
	}
	return t.parts.Catalogue.List(ctx, t.parts.Radiographs.InReview(selection, request.Queue), sampleSize)
}

// search is the search for one question.
type search struct {
	teaching *Teaching
	request  Request
	// reserved has the IDs of the images in other people's open questions.
	reserved map[int64]bool
}

// candidatesAmong returns the pictures that are worth asking about, and the closed questions that showed any of those.
func (s *search) candidatesAmong(
	ctx context.Context, pool []*picture,
) (candidates []*candidate, closed []*record.Question, err error) {
	byID := map[int64]*candidate{}
	for _, p := range pool {
		if !p.said && !s.reserved[p.ID] && s.request.Filter.AdmitsRecord(p.Instance) {
			byID[p.ID] = &candidate{picture: p}
		}
	}
	closed, err = s.teaching.parts.Store.ClosedQuestionsOn(ctx, slices.Collect(maps.Keys(byID)))
	if err != nil {
		return nil, nil, err
	}
	applyOutcomes(byID, closed)

	classes := saidClasses(pool)
	for _, p := range pool {
		c := byID[p.ID]
		if c == nil {
			continue
		}
		c.infer(classes)
		c.assess(s.teaching.isSure(c.Instance))
		if s.request.Queue != "" {
			// Every image in a review queue waits for a person.
			c.need = 1
		}
		if c.need >= negligibleNeed {
			candidates = append(candidates, c)
		}
	}
	return candidates, closed, nil
}

// applyOutcomes removes the candidates that were skipped, and notes the answers from which the others were excepted.
func applyOutcomes(candidates map[int64]*candidate, closed []*record.Question) {
	for _, question := range closed {
		for _, image := range question.Images {
			c := candidates[image.Instance]
			switch {
			case c == nil || c.Pixels != image.Pixels:
			case question.State == record.QuestionSkipped:
				delete(candidates, image.Instance)
			case image.Excepted:
				c.exceptedFrom = append(c.exceptedFrom, question.Code)
			}
		}
	}
}

// fillUp adds to a small group the similar cases of its centre, which a sample of a large catalogue mostly lacks.
func (s *search) fillUp(ctx context.Context, group []*candidate, pool []*picture) ([]*candidate, error) {
	centre := group[0]
	query := record.Query{K: 2 * MaxImages, Filter: s.request.Filter, OwnPatient: true}
	query.Archives = []string{centre.Archive}
	matches, err := s.teaching.parts.Radiographs.Similar(ctx, centre.Instance, query)
	if err != nil {
		return nil, err
	}
	var images []*record.Instance
	for _, match := range matches {
		images = append(images, match.Image)
	}
	similar, err := s.teaching.pool(ctx, images)
	if err != nil {
		return nil, err
	}
	// The sample stays in the pool, since the weights of the protocols and the visual groups depend on it.
	candidates, closed, err := s.candidatesAmong(ctx, s.teaching.joinPool(pool, similar))
	if err != nil {
		return nil, err
	}
	place := slices.IndexFunc(candidates, func(c *candidate) bool { return c.ID == centre.ID })
	if place < 0 {
		return group, nil
	}
	larger := propose(candidates[place], candidates).members
	if wasAsked(larger, closed) {
		return group, nil
	}
	return larger, nil
}
