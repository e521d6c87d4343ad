package api

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/radiographs/teaching"
	"example.com/akin/sidecar/record"
)

const (
	teachPath    = Prefix + "/teach"
	questionPath = teachPath + "/{id}"
)

func (s *server) teachRoutes() {
	handleRaw(s, (*call).nextQuestion, operation{
		id:      "next-question",
		route:   "GET " + teachPath + "/next",
		summary: "Get the group of like images whose answer gains most; it stays the same until answered or skipped",
		role:    access.Annotator,
	})
	s.describeNextQuestion()
	handle(s, (*call).askAbout, operation{
		id:      "open-question",
		route:   "POST " + teachPath,
		summary: "Open a question about images of your choice, such as a group under a wrong label",
		role:    access.Annotator,
	})
	handle(s, (*call).getQuestion, operation{
		id:      "get-question",
		route:   "GET " + questionPath,
		summary: "Get a question, with its answer if it has one",
		role:    access.Annotator,
	})
	handle(s, (*call).answerQuestion, operation{
		id:      "answer-question",
		route:   "POST " + questionPath,
		summary: "Say what the images of a question show",
		role:    access.Annotator,
	})
	handle(s, (*call).skipQuestion, operation{
		id:      "skip-question",
		route:   "POST " + questionPath + "/skip",
		summary: "Close a question without an answer; its images are not asked about again",
		role:    access.Annotator,
	})
	handle(s, (*call).undoAnswer, operation{
		id:      "undo-answer",
		route:   "DELETE " + questionPath,
		summary: "Withdraw a question's answer from all its images, and open the question again",
		role:    access.Annotator,
	})
	s.teachingOverviewRoutes()
}

// describeNextQuestion gives the OpenAPI description both answers of the operation, which its type does not show.
func (s *server) describeNextQuestion() {
	description := s.api.OpenAPI()
	schema := description.Components.Schemas.Schema(reflect.TypeFor[Question](), true, "")
	responses := description.Paths[teachPath+"/next"].Get.Responses
	responses[strconv.Itoa(http.StatusOK)] = &huma.Response{
		Description: "OK",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: schema}},
	}
	responses[strconv.Itoa(http.StatusNoContent)] = &huma.Response{Description: "Nothing is worth asking"}
}

// Question asks what some like radiographs show.
type Question struct {
	ID       int64           `json:"id"`
	State    string          `json:"state" enum:"open,answered,skipped"`
	Reason   string          `json:"reason" enum:"unknown_protocol,no_label,no_view,unlike_label,unconfirmed,picked,unsure,header_disagrees" doc:"Why it is asked. The last two are review queues."`
	Protocol string          `json:"protocol,omitempty" doc:"The description that most of the images have"`
	Images   []QuestionImage `json:"images" doc:"At most 16, the most typical first"`

	Suggestion *CodeInWords `json:"suggestion,omitempty" doc:"The likeliest answer, if there is one"`
	Answer     *CodeInWords `json:"answer,omitempty"`
	By         string       `json:"by" doc:"Who was asked, or who answered or skipped it"`
	At         time.Time    `json:"at"`
}

// QuestionImage is an image that a question shows.
type QuestionImage struct {
	Summary
	Excepted bool `json:"excepted,omitempty" doc:"The answer does not hold for it"`
}

// CodeInWords is an IRMA code with its meaning.
type CodeInWords struct {
	Code    string `json:"code"`
	Meaning string `json:"meaning"`
}

// TeachingAnswer is what a person says of the images of a question.
type TeachingAnswer struct {
	Code   string   `json:"code" doc:"A whole IRMA code, in which any axis may end in *, or words such as knee lateral. A side is dropped."`
	Except []string `json:"except,omitempty" maxItems:"16" doc:"The UIDs of the images for which it does not hold"`
}

// PickedImages names the images of a new question.
type PickedImages struct {
	UIDs    []string `json:"images" minItems:"1" maxItems:"16" doc:"SOP Instance UIDs"`
	Archive string   `json:"archive,omitempty" doc:"Chooses where two archives hold an image"`
}

// NamedQuestion has the parameter that names a question.
type NamedQuestion struct {
	ID int64 `path:"id"`
}

type nextQuestionInput struct {
	Filters
	Archive []string `query:"archive"`
	Queue   string   `query:"queue" enum:"unsure,header_disagrees" doc:"Asks only about the images that wait for review for this reason"`
}

// optionalQuestion is an answer that has a question, or else the status 204.
type optionalQuestion struct {
	Status int
	Body   *Question
}

func (c *call) nextQuestion(ctx context.Context, in *nextQuestionInput) (*optionalQuestion, error) {
	filter, err := c.parseFilter(in.Filters, in.Archive, "")
	if err != nil {
		return nil, err
	}
	if filter.Says != nil {
		return nil, problemf(http.StatusBadRequest, "says: a question cannot be chosen by the report")
	}
	question, err := c.Teaching.Next(ctx, teaching.Request{Person: c.Name, Filter: filter, Queue: outbox.Hold(in.Queue)})
	if err != nil {
		return nil, err
	}
	if question == nil {
		return &optionalQuestion{Status: http.StatusNoContent}, nil
	}
	return &optionalQuestion{Status: http.StatusOK, Body: c.presentQuestion(question)}, nil
}

func (c *call) askAbout(ctx context.Context, in *jsonBody[PickedImages]) (*Question, error) {
	var images []*record.Instance
	for _, uid := range in.Body.UIDs {
		i, err := c.findToChange(ctx, NamedImage{UID: uid, Archive: in.Body.Archive})
		if err != nil {
			return nil, err
		}
		images = append(images, i)
	}
	return c.answerWithQuestion(c.Teaching.AskAbout(ctx, images, c.Name))
}

// findQuestion returns a question of an archive that the caller may see.
func (c *call) findQuestion(ctx context.Context, in NamedQuestion) (*teaching.Question, error) {
	question, err := c.Teaching.Question(ctx, in.ID)
	isHidden := err == nil && !c.Sees(question.Archive)
	if isHidden || errors.Is(err, record.ErrNotFound) {
		return nil, problemf(http.StatusNotFound, "there is no such question")
	}
	return question, err
}

func (c *call) getQuestion(ctx context.Context, in *NamedQuestion) (*Question, error) {
	return c.answerWithQuestion(c.findQuestion(ctx, *in))
}

type answerQuestionInput struct {
	NamedQuestion
	Body TeachingAnswer
}

func (c *call) answerQuestion(ctx context.Context, in *answerQuestionInput) (*Question, error) {
	code, err := c.Radiographs.ParseCorrection(in.Body.Code)
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "code: %v", err)
	}
	if _, err := c.findQuestion(ctx, in.NamedQuestion); err != nil {
		return nil, err
	}
	question, err := c.Teaching.Answer(ctx, in.ID, teaching.Answer{Person: c.Name, Code: code, Except: in.Body.Except})
	if hasType[teaching.NotShown](err) {
		return nil, problemf(http.StatusBadRequest, "except: %v", err)
	}
	return c.answerWithQuestion(question, err)
}

func (c *call) skipQuestion(ctx context.Context, in *NamedQuestion) (*Question, error) {
	if _, err := c.findQuestion(ctx, *in); err != nil {
		return nil, err
	}
	return c.answerWithQuestion(c.Teaching.Skip(ctx, in.ID, c.Name))
}

func (c *call) undoAnswer(ctx context.Context, in *NamedQuestion) (*Question, error) {
	if _, err := c.findQuestion(ctx, *in); err != nil {
		return nil, err
	}
	return c.answerWithQuestion(c.Teaching.Undo(ctx, in.ID, c.Name))
}

// answerWithQuestion turns the results of teaching into those of an operation.
func (c *call) answerWithQuestion(question *teaching.Question, err error) (*Question, error) {
	if err != nil {
		return nil, err
	}
	return c.presentQuestion(question), nil
}

func (c *call) presentQuestion(q *teaching.Question) *Question {
	out := &Question{
		ID:         q.ID,
		State:      string(q.State),
		Reason:     string(q.Reason),
		Protocol:   q.Protocol(),
		Images:     []QuestionImage{},
		Suggestion: c.presentCode(q.Suggestion),
		Answer:     c.presentCode(q.Code),
		By:         q.Person,
		At:         q.At,
	}
	for _, i := range q.Shown {
		out.Images = append(out.Images, QuestionImage{Summary: c.presentSummary(i), Excepted: q.IsExcepted(i)})
	}
	return out
}
