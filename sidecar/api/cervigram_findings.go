package api

import (
	"bytes"
	"context"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

func (s *server) findingsRoutes() {
	handle(s, (*call).setFindings, operation{
		id:      "set-findings",
		route:   "PUT " + instancePath + "/findings",
		summary: "Replace the findings of a cervigram's examination",
		role:    access.Annotator,
		grant:   access.Cervigrams,
	})
	handle(s, (*call).importFindings, operation{
		id:       "import-findings",
		route:    "POST " + Prefix + "/findings",
		summary:  "Add findings and stages from a table",
		role:     access.Annotator,
		grant:    access.Cervigrams,
		consumes: []string{"text/csv"},
	})
}

// Findings are what a colposcopist knows of a case besides its photographs. All are optional.
type Findings struct {
	Histology string `json:"histology,omitempty" doc:"Any short term; CIN grades and the like are spelt in one way, as in CIN2"`
	HPV       string `json:"hpv,omitempty" doc:"negative, positive, or positive with the genotypes, as in 'positive 16 18'"`
	Swede     *int   `json:"swede_score,omitempty" doc:"From 0 to 10"`
	Note      string `json:"note,omitempty"`
}

type setFindingsInput struct {
	NamedImage
	Conditional
	Body Findings
}

func (c *call) setFindings(ctx context.Context, in *setFindingsInput) (*Record, error) {
	found, err := findings.Normalise(record.Findings(in.Body))
	if err != nil {
		return nil, problemf(http.StatusBadRequest, "%v", err)
	}
	return c.changeCervigram(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		return c.Cervigrams.SetFindings(ctx, i, found, c.editor(c.Name, in.Conditional))
	})
}

// RowOutcome is what became of a row in a table of findings.
type RowOutcome struct {
	Line   int    `json:"line"`
	Images int    `json:"images" doc:"How many cervigrams the row names"`
	Error  string `json:"error,omitempty" doc:"Why the row was not used"`
	Findings
	Stage string `json:"stage,omitempty"`
}

type importFindingsInput struct {
	Upload
	Archive string `query:"archive" doc:"Only the images of this archive"`
}

// importFindings changes nothing if the table is faulty. It skips a row that does not name exactly one examination.
func (c *call) importFindings(ctx context.Context, in *importFindingsInput) ([]RowOutcome, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	// Any uploaded file arrives in the field Image.
	rows, err := findings.ReadTable(bytes.NewReader(sent.Image))
	if err != nil {
		return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
	}

	within := c.visibleIn(in.Archive)
	outcomes := make([]RowOutcome, 0, len(rows))
	for _, row := range rows {
		result, err := c.Cervigrams.ApplyRow(ctx, row, within, c.editor(c.Name, Conditional{}))
		// Even a row that failed may have changed some of its images.
		c.auditInstances(result.Images...)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, presentRow(row, result))
	}
	return outcomes, nil
}

func presentRow(row findings.Row, result cervigrams.RowResult) RowOutcome {
	outcome := RowOutcome{
		Line:     row.Line,
		Images:   len(result.Images),
		Error:    result.Unused,
		Findings: Findings(row.Findings),
	}
	if row.Stage != nil {
		outcome.Stage = row.Stage.String()
	}
	return outcome
}
