package api

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/search"
	"example.com/akin/sidecar/store"
)

func parseStage(name string) (stage cervigram.Stage, err error) {
	if err := stage.UnmarshalText([]byte(name)); err != nil {
		return stage, problemf(http.StatusBadRequest, "%v", err)
	}
	return stage, nil
}

// Staging is a person's word on when a photograph was taken.
type Staging struct {
	Stage string `json:"stage" doc:"saline, acetic_acid, green_filter, iodine or unknown"`
}

type stageInput struct {
	Named
	Body Staging
}

func (c *call) setStage(ctx context.Context, in *stageInput) (*Record, error) {
	stage, err := parseStage(in.Body.Stage)
	if err != nil {
		return nil, err
	}
	return c.changeCase(ctx, in.Named, func(i *store.Instance) error { return c.clinic().SetStage(ctx, i, stage, c.Name) })
}

type findingsInput struct {
	Named
	Body findings.Findings
}

func (c *call) setFindings(ctx context.Context, in *findingsInput) (*Record, error) {
	found, err := in.Body.Normal()
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	return c.changeCase(ctx, in.Named, func(i *store.Instance) error {
		return c.clinic().SetFindings(ctx, i, func(findings.Findings) findings.Findings { return found })
	})
}

type tableInput struct {
	Upload
	Archive string `query:"archive" doc:"Only the images of this archive"`
}

// RowOutcome is what became of a row of findings.
type RowOutcome struct {
	Line   int    `json:"line"`
	Images int    `json:"images" doc:"How many cervigrams the row names"`
	Error  string `json:"error,omitempty" doc:"Why the row was not used"`
	findings.Findings
	Stage string `json:"stage,omitempty"`
}

// importFindings changes nothing if the table is faulty, and passes over the rows that name no one case.
func (c *call) importFindings(ctx context.Context, in *tableInput) ([]RowOutcome, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	rows, err := findings.ReadTable(bytes.NewReader(sent.Image))
	if err != nil {
		return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
	}
	outcomes := make([]RowOutcome, len(rows))
	for n, row := range rows {
		images, err := c.instances(ctx, store.Selection{
			Filter: cervigramsOf(in.Archive), UID: row.Image, Study: row.Study, Source: colposcopy.FileName(row.File),
		}, colposcopy.MaxSiblings)
		if err != nil {
			return nil, err
		}
		images = slices.DeleteFunc(images, func(i *store.Instance) bool { return !colposcopy.NamesFile(row.File, i.Source) })
		c.touch(images...)
		outcomes[n] = RowOutcome{Line: row.Line, Images: len(images), Findings: row.Findings}
		if row.Stage != nil {
			outcomes[n].Stage = row.Stage.String()
		}
		if len(images) == 0 {
			outcomes[n].Error = "no such cervigram is indexed"
		} else if slices.ContainsFunc(images, func(i *store.Instance) bool { return i.StudyInstanceUID != images[0].StudyInstanceUID }) {
			outcomes[n].Error = fmt.Sprintf("%d files of different examinations have that name; add its folder, or use the UID", len(images))
		} else if err := c.clinic().Record(ctx, images, row, c.Name); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func cervigramsOf(archive string) search.Filter {
	return search.Filter{Kinds: []string{intake.Cervigram}, Archives: only(archive)}
}

// Visit is an examination.
type Visit struct {
	StudyInstanceUID string    `json:"study_instance_uid"`
	StudyDate        string    `json:"study_date"`
	Images           []*Record `json:"images"`
}

// Visits are a patient's other examinations.
type Visits struct {
	Visits []*Visit `json:"visits"`
}

type visitsInput struct {
	Named
	Later bool `query:"later" doc:"Also list those after the image's own"`
}

func (c *call) visits(ctx context.Context, in *visitsInput) (*Visits, error) {
	present, err := c.find(ctx, in.Named)
	if err != nil {
		return nil, err
	}
	images, err := c.instances(ctx, store.Selection{Filter: cervigramsOf(""), Patient: present.PatientKey()}, colposcopy.MaxSiblings)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(images, func(a, b *store.Instance) int {
		return cmp.Or(cmp.Compare(b.StudyDate, a.StudyDate), cmp.Compare(a.StudyInstanceUID, b.StudyInstanceUID), cmp.Compare(a.ID, b.ID))
	})
	out, listed := &Visits{Visits: []*Visit{}}, map[string]bool{}
	var visit *Visit
	for _, i := range images {
		later := present.StudyDate != "" && i.StudyDate > present.StudyDate
		if i.StudyInstanceUID == present.StudyInstanceUID || listed[i.SOPInstanceUID] || (later && !in.Later) {
			continue
		}
		record, err := c.record(ctx, i)
		if err != nil {
			return nil, err
		}
		if visit == nil || visit.StudyInstanceUID != i.StudyInstanceUID {
			visit = &Visit{StudyInstanceUID: i.StudyInstanceUID, StudyDate: record.StudyDate}
			out.Visits = append(out.Visits, visit)
		}
		visit.Images, listed[i.SOPInstanceUID] = append(visit.Images, record), true
	}
	return out, nil
}
