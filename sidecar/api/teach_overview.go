package api

import (
	"context"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) teachingOverviewRoutes() {
	handle(s, (*call).getTeachingProgress, operation{
		id:      "get-teaching",
		route:   "GET " + teachPath,
		summary: "Get what teaching has gained, and the latest answers",
		role:    access.Annotator,
	})
	handle(s, (*call).listLabels, operation{
		id:      "list-labels",
		route:   "GET " + teachPath + "/labels",
		summary: "List the labels that headers give, each with the visual groups of its images",
		role:    access.Annotator,
	})
}

// TeachingProgress is what teaching has gained in the caller's archives.
type TeachingProgress struct {
	Answers int           `json:"answers"`
	Taught  int           `json:"taught" doc:"The images for which an answer is in force"`
	Latest  []GivenAnswer `json:"latest" doc:"The latest answers, the last one first"`

	Sampled         int `json:"sampled" doc:"The radiographs among which the following are counted: all, or a sample"`
	ByHeader        int `json:"by_header" doc:"Those whose header gives a body part and a view"`
	Sure            int `json:"sure" doc:"Those that have both from a person, or in a sure tag"`
	Protocols       int `json:"protocols" doc:"Their descriptions that name no body part that Akin knows"`
	TaughtProtocols int `json:"taught_protocols" doc:"Those of the protocols of which a person has labelled an image"`

	Model     string `json:"model,omitempty" doc:"The model that tags"`
	MinImages int    `json:"min_images" doc:"The labelled images that the first model needs"`
}

func (c *call) getTeachingProgress(ctx context.Context, _ *noInput) (*TeachingProgress, error) {
	progress, err := c.Teaching.Progress(ctx, c.visibleIn("").Archives)
	if err != nil {
		return nil, err
	}
	out := &TeachingProgress{
		Answers:         progress.Answers,
		Taught:          progress.Taught,
		Latest:          []GivenAnswer{},
		Sampled:         progress.Sampled,
		ByHeader:        progress.ByHeader,
		Sure:            progress.Sure,
		Protocols:       progress.Protocols,
		TaughtProtocols: progress.TaughtProtocols,
		Model:           c.Radiographs.Versions().Model,
		MinImages:       c.Config.Learning.MinImages,
	}
	for _, question := range progress.Latest {
		out.Latest = append(out.Latest, c.presentGivenAnswer(question))
	}
	return out, nil
}

// GivenAnswer is the answer to a question, without the images.
type GivenAnswer struct {
	ID int64 `json:"id" doc:"That of the question"`
	CodeInWords
	Images int       `json:"images" doc:"How many images it labelled"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
}

func (c *call) presentGivenAnswer(q *record.Question) GivenAnswer {
	answer := GivenAnswer{ID: q.ID, By: q.Person, At: q.At}
	answer.CodeInWords = CodeInWords{Code: q.Code.String(), Meaning: c.Radiographs.Hierarchy().Describe(q.Code)}
	for _, image := range q.Images {
		if !image.Excepted {
			answer.Images++
		}
	}
	return answer
}

// HeaderLabels are the labels that a model would take from headers, the commonest first.
type HeaderLabels struct {
	Labels []HeaderLabel `json:"labels"`
}

// HeaderLabel is a body part and view that headers give.
type HeaderLabel struct {
	CodeInWords
	Count  int           `json:"count" doc:"The sampled images that have it, and that no person has labelled"`
	Groups []VisualGroup `json:"groups" doc:"The largest first, then those that are unlike it, and then the rest"`
}

// VisualGroup is some images of one label that look alike.
type VisualGroup struct {
	Count  int       `json:"count"`
	Unlike bool      `json:"unlike" doc:"It is far from the largest group of its label"`
	Images []Summary `json:"images" doc:"At most 16, the most typical first"`
}

type listLabelsInput struct {
	Archive []string `query:"archive"`
}

func (c *call) listLabels(ctx context.Context, in *listLabelsInput) (*HeaderLabels, error) {
	filter, err := c.parseFilter(Filters{}, in.Archive, "")
	if err != nil {
		return nil, err
	}
	labels, err := c.Teaching.Labels(ctx, filter)
	if err != nil {
		return nil, err
	}
	out := &HeaderLabels{Labels: []HeaderLabel{}}
	for _, label := range labels {
		presented := HeaderLabel{CodeInWords: *c.presentCode(label.Code), Count: label.Count}
		for _, group := range label.Groups {
			visual := VisualGroup{Count: group.Count, Unlike: group.Unlike}
			for _, i := range group.Images {
				visual.Images = append(visual.Images, c.presentSummary(i))
			}
			presented.Groups = append(presented.Groups, visual)
		}
		out.Labels = append(out.Labels, presented)
	}
	return out, nil
}

// presentCode returns a code with its meaning, or nil if it states nothing.
func (c *call) presentCode(code irma.Code) *CodeInWords {
	if code.IsUnknown() {
		return nil
	}
	return &CodeInWords{Code: code.String(), Meaning: c.Radiographs.Hierarchy().Describe(code)}
}
