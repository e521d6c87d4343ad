package api

import (
	"context"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

func (s *server) cervigramRoutes() {
	op := func(id, route string, role access.Role, summary string, consumes ...string) operation {
		return operation{id: id, route: route, role: role, grant: access.Cervigrams, summary: summary, consumes: consumes}
	}
	handle(s, op("mark", "POST "+instancePath+"/markings", access.Annotator,
		"Set the caller's marking of a cervigram, and report it"), (*call).mark)
	handle(s, op("edit-marking", "PUT "+instancePath+"/markings/{id}", access.Annotator,
		"Replace a marking, or confirm a proposed one, and report it"), (*call).editMarking)
	handle(s, op("delete-marking", "DELETE "+instancePath+"/markings/{id}", access.Annotator,
		"Delete a marking, and withdraw its report"), (*call).deleteMarking)
	handle(s, op("propose", "GET "+instancePath+"/proposal", access.Reader,
		"Draft a marking of a stored cervigram, which is neither kept nor reported"), (*call).propose)
	handle(s, op("propose-for-upload", "POST "+Prefix+"/proposal", access.Reader,
		"Draft a marking of an uploaded photograph, which is not stored", imageTypes...), (*call).proposeForUpload)
	handle(s, op("set-stage", "PUT "+instancePath+"/stage", access.Annotator,
		"Say at which stage of the examination a cervigram was taken"), (*call).setStage)
	handle(s, op("set-findings", "PUT "+instancePath+"/findings", access.Annotator,
		"Replace the findings of a cervigram's examination"), (*call).setFindings)
	handle(s, op("import-findings", "POST "+Prefix+"/findings", access.Annotator,
		"Add findings and stages from a table", "text/csv"), (*call).importFindings)
	handle(s, op("list-visits", "GET "+instancePath+"/visits", access.Reader,
		"List the patient's earlier examinations, newest first"), (*call).visits)
}

func (c *call) clinic() colposcopy.Clinic { return colposcopy.Clinic{Catalogue: c.Catalogue} }

// Cervigram is what is known of a photograph of the cervix.
type Cervigram struct {
	Rows     int               `json:"rows"`
	Columns  int               `json:"columns" doc:"Outlines are in the pixels of this size, whatever that of the thumbnail"`
	Stage    string            `json:"stage" enum:"unknown,saline,acetic_acid,green_filter,iodine"`
	Findings findings.Findings `json:"findings"`
	Markings []Marking         `json:"markings" doc:"In the result of a search by regions or words, only the one that matched"`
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

func (c *call) marking(m *store.Marking) (Marking, error) {
	name, err := c.ownName()
	if err != nil {
		return Marking{}, err
	}
	layout, err := cervigram.Locate(m.Marking, m.Size)
	return Marking{
		ID: m.ID, Author: m.Author, ObjectUID: m.ObjectUID, Proposal: m.Proposal, Landmark: string(m.Landmark), UpdatedAt: m.UpdatedAt,
		Own:      m.ObjectUID == "" && m.Author == name,
		Editable: m.ID != 0 && c.Role >= access.Annotator && c.hand(name).MayChange(m),
		Outlines: Outlines{m.Marking}, CervixRadius: layout.Radius, RadiusEstimated: layout.Estimated, Regions: layout.Regions,
	}, err
}

// cervigram describes a case with the marking that has an ID, or with all for 0.
func (c *call) cervigram(known *colposcopy.Case, id int64) (*Cervigram, error) {
	out := &Cervigram{known.Image.Rows, known.Image.Columns, known.Stage.String(), known.Findings, []Marking{}}
	for _, m := range known.Markings {
		if id != 0 && m.ID != id {
			continue
		}
		described, err := c.marking(m)
		if err != nil {
			return nil, err
		}
		out.Markings = append(out.Markings, described)
	}
	return out, nil
}

// cervigramRecord describes a case in full, with the state of its reports.
func (c *call) cervigramRecord(ctx context.Context, i *store.Instance) (*Cervigram, error) {
	known, err := c.clinic().Case(ctx, i)
	if err != nil {
		return nil, err
	}
	out, err := c.cervigram(known, 0)
	if err != nil {
		return nil, err
	}
	for n := range out.Markings {
		m := &out.Markings[n]
		if m.ObjectUID != "" {
			continue
		}
		if m.Report, err = c.latestReport(ctx, i, report.MarkingTopic(m.Author)); err != nil {
			return nil, err
		}
		if hold := c.Catalogue.Undeliverable(i); hold != "" {
			m.Held = held(i, hold)
		} else if m.Report == nil {
			m.Held = &Held{string(catalogue.NotAsked), "the archive took no reports when it was marked; save the marking again"}
		}
	}
	return out, nil
}

// changeCase applies a change to the one image that is named, and returns its new record.
func (c *call) changeCase(ctx context.Context, in Named, change func(*store.Instance) error) (*Record, error) {
	i, err := c.findOne(ctx, in)
	if err == nil {
		err = change(i)
	}
	if err != nil {
		return nil, err
	}
	return c.record(ctx, i)
}
