package api

import (
	"context"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

// Cervigram is what is known of a photograph of the cervix.
type Cervigram struct {
	Rows           int       `json:"rows"`
	Columns        int       `json:"columns" doc:"Outlines are in the pixels of this size, whatever that of the thumbnail"`
	Stage          string    `json:"stage" enum:"unknown,saline,acetic_acid,green_filter,iodine"`
	SuggestedStage string    `json:"suggested_stage,omitempty" enum:"green_filter,iodine" doc:"A guess from the colours, where neither the header nor a person gives the stage. No search, export or report uses it"`
	Findings       Findings  `json:"findings"`
	Frames         int       `json:"frames" doc:"How many the image has"`
	Frame          int       `json:"frame" doc:"The one that is shown, from 1. The stage and the markings are those of this frame."`
	Markings       []Marking `json:"markings" doc:"In the result of a search by regions or words, only the one that matched"`
}

// Marking is one author's marking, with where its regions lie.
type Marking struct {
	ID        int64     `json:"id,omitempty" doc:"Absent if it is not stored"`
	Author    string    `json:"author,omitempty"`
	ObjectUID string    `json:"object_uid,omitempty" doc:"The report, presentation state or segmentation that it is from"`
	Proposal  bool      `json:"proposal" doc:"A program drew it, and no person has confirmed it"`
	Landmark  string    `json:"landmark" enum:"own,borrowed,proposed" doc:"Where the os is from: itself, another marking, or a program"`
	Own       bool      `json:"own" doc:"It is the one that the caller has made in Akin"`
	Editable  bool      `json:"editable" doc:"The caller may change it"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`

	Outlines        Outlines             `json:"marking"`
	CervixRadius    float64              `json:"cervix_radius"`
	RadiusEstimated bool                 `json:"radius_estimated" doc:"There is no outline of the cervix"`
	Regions         []cervigram.Position `json:"regions" doc:"In the order of the outlines"`

	Report *Report `json:"report,omitempty" doc:"The latest report of a marking made in Akin; left out in a search's results"`
	Held   *Held   `json:"held,omitempty"`
}

// completeCervigramRecord adds all that is known of the case, with the reports of the markings made in Akin.
func (c *call) completeCervigramRecord(ctx context.Context, out *Record, i *record.Instance) error {
	known, err := c.Cervigrams.Case(ctx, i)
	if err != nil {
		return err
	}
	out.Cervigram, err = c.presentCervigram(known, known.Markings)
	if err != nil {
		return err
	}
	for n, stored := range known.Markings {
		if !stored.MadeInAkin() {
			continue
		}
		if err := c.addMarkingReport(ctx, &out.Cervigram.Markings[n], i); err != nil {
			return err
		}
	}
	return nil
}

// addMarkingReport adds a marking's latest report, and the reason if it cannot be reported or has not been.
func (c *call) addMarkingReport(ctx context.Context, out *Marking, i *record.Instance) (err error) {
	out.Report, err = c.latestReport(ctx, i, record.MarkingTopic(out.Author))
	if err != nil {
		return err
	}
	hold := c.Outbox.Hold(i)
	switch {
	case hold != "":
		out.Held = presentHold(i, hold)
	case out.Report == nil:
		out.Held = &Held{
			Reason: string(outbox.NotAsked),
			Detail: "the archive took no reports when it was marked; save the marking again",
		}
	}
	return nil
}

// presentCervigram returns a case with some of its markings.
func (c *call) presentCervigram(known *cervigrams.Case, markings []*record.Marking) (*Cervigram, error) {
	out := &Cervigram{
		Rows:     known.Image.Rows,
		Columns:  known.Image.Columns,
		Stage:    known.Stage.String(),
		Findings: Findings(known.Findings),
		Frames:   max(1, known.Image.Frames),
		Frame:    known.Image.FrameChoice.Frame(),
		Markings: []Marking{},
	}
	suggested := known.SuggestedStage()
	if suggested != cervigram.UnknownStage {
		out.SuggestedStage = suggested.String()
	}
	for _, marking := range markings {
		presented, err := c.presentMarking(marking)
		if err != nil {
			return nil, err
		}
		out.Markings = append(out.Markings, *presented)
	}
	return out, nil
}

func (c *call) presentMarking(marking *record.Marking) (*Marking, error) {
	ownName, err := c.ownAuthorName()
	if err != nil {
		return nil, err
	}
	layout, err := cervigram.Locate(marking.Marking, marking.Size)
	if err != nil {
		return nil, err
	}
	stored := marking.ID != 0
	mayChange := c.Role >= access.Annotator && cervigrams.MayChange(c.editor(ownName, Conditional{}), marking)
	return &Marking{
		ID:              marking.ID,
		Author:          marking.Author,
		ObjectUID:       marking.ObjectUID,
		Proposal:        marking.Proposal,
		Landmark:        string(marking.Landmark),
		Own:             marking.MadeInAkin() && marking.Author == ownName,
		Editable:        stored && mayChange,
		UpdatedAt:       marking.UpdatedAt,
		Outlines:        Outlines{Marking: marking.Marking},
		CervixRadius:    layout.Radius,
		RadiusEstimated: layout.Estimated,
		Regions:         layout.Regions,
	}, nil
}
