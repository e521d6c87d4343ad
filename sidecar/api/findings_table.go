package api

import (
	"bytes"
	"context"
	"net/http"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/findingtable"
	"example.com/akin/sidecar/record"
)

// maxAuditedImages is how many of a table's images one entry of the audit log names, give or take a few rows.
const maxAuditedImages = 200

// RowOutcome is what became of a row in a table of findings.
type RowOutcome struct {
	Line   int    `json:"line"`
	Images int    `json:"images" doc:"How many images the row names"`
	Error  string `json:"error,omitempty" doc:"Why the row was not used"`
	Findings
	Stage string                  `json:"stage,omitempty"`
	Named map[string]FindingValue `json:"named,omitempty" doc:"The findings in the further columns"`

	Skipped []string `json:"skipped,omitempty" doc:"The findings for which a person's later edit stands in place of the cell"`

	Columns []ColumnUse `json:"columns,omitempty" doc:"Only in the first row: how each column of the table was read"`
}

// ColumnUse says how a column of a table was read.
type ColumnUse struct {
	Heading string         `json:"heading"`
	Ignored string         `json:"ignored,omitempty" doc:"Why the column holds no findings"`
	Name    string         `json:"name,omitempty" doc:"The name of its finding"`
	Values  map[string]int `json:"values,omitempty" doc:"How many further findings of each type it gave"`
	Missing map[string]int `json:"missing,omitempty" doc:"How many cells had each mark for no value, such as NA"`
}

type importFindingsInput struct {
	Upload
	Archive string `query:"archive" doc:"Only the images of this archive"`
}

// importFindings changes nothing if the table is faulty. It skips a row that does not name exactly one case.
func (c *call) importFindings(ctx context.Context, in *importFindingsInput) ([]RowOutcome, error) {
	sent, err := c.receive(ctx, &in.Upload)
	if err != nil {
		return nil, err
	}
	// Any uploaded file arrives in the field Image.
	result, err := c.loadTable(ctx, sent.Image, in.Archive)
	if hasType[findingtable.Faulty](err) {
		return nil, problemf(http.StatusUnprocessableEntity, "%v", err)
	}
	if err != nil {
		return nil, err
	}

	outcomes := make([]RowOutcome, 0, len(result.Rows))
	for _, row := range result.Rows {
		outcomes = append(outcomes, presentRow(row))
	}
	for _, use := range result.Columns {
		outcomes[0].Columns = append(outcomes[0].Columns, presentColumn(use))
	}
	return outcomes, nil
}

func (c *call) loadTable(ctx context.Context, file []byte, archive string) (*findingtable.Result, error) {
	table, err := findingtable.Read(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if table.NamesFiles() && !c.Has(access.Names) {
		// A file's name often has the patient's, and a row's outcome would tell whose image that is.
		const detail = "a row that names its image by the file needs the grant %s; name the images by their UIDs"
		return nil, problemf(http.StatusForbidden, detail, access.Names)
	}
	loader := findingtable.Loader{Catalogue: c.Catalogue, Cervigrams: c.Cervigrams, BeforeSaving: c.auditRows}
	return loader.Load(ctx, table, c.visibleIn(archive), c.editor(c.Name, Conditional{}))
}

// auditRows tells the audit log of the images that some rows name. The request's own entry has the first of them.
// Those of a long table go in further entries, with the status 206.
func (c *call) auditRows(images []*record.Instance) error {
	if len(c.auditEntry.Images) < maxAuditedImages {
		c.auditInstances(images...)
		return nil
	}
	part := c.auditEntry
	part.ID = 0
	part.Status = http.StatusPartialContent
	part.Images = nil
	listed := map[record.AuditImage]bool{}
	for _, i := range images {
		if image := i.AuditImage(); !listed[image] {
			listed[image] = true
			part.Images = append(part.Images, image)
		}
	}
	if part.Images == nil {
		return nil
	}
	return c.Audit.Write(&part)
}

func presentRow(row *findingtable.Outcome) RowOutcome {
	outcome := RowOutcome{
		Line:     row.Line,
		Images:   row.Images(),
		Error:    row.Unused(),
		Findings: Findings(row.Cervigram.Findings),
		Named:    presentValues(row.Named),
		Skipped:  row.Skipped,
	}
	if row.Cervigram.Stage != nil {
		outcome.Stage = row.Cervigram.Stage.String()
	}
	return outcome
}

func presentColumn(use findingtable.ColumnUse) ColumnUse {
	presented := ColumnUse{Heading: use.Heading, Ignored: use.Ignored, Name: use.Name, Values: map[string]int{}}
	presented.Missing = use.Missing
	for valueType, count := range use.Values {
		presented.Values[string(valueType)] = count
	}
	return presented
}
