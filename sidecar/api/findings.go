package api

import (
	"bytes"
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
