package api

import (
	"context"
	"net/http"
	"slices"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func (s *server) findingsRoutes() {
	handle(s, (*call).listFindings, operation{
		id:      "list-findings",
		route:   "GET " + Prefix + "/findings",
		summary: "List the names of the findings in use, with their types and counts",
		role:    access.Reader,
	})
	handle(s, (*call).changeFindings, operation{
		id:      "change-findings",
		route:   "PATCH " + instancePath + "/findings",
		summary: "Set or remove named findings of an image and of its study",
		role:    access.Annotator,
	})
	handle(s, (*call).importFindings, operation{
		id:       "import-findings",
		route:    "POST " + Prefix + "/findings",
		summary:  "Add findings, and the stages of cervigrams, from a table",
		role:     access.Annotator,
		consumes: []string{"text/csv"},
	})
}

// FindingValue is the value of a named finding. It has one of its fields, or none to remove the finding.
type FindingValue struct {
	Number   *float64 `json:"number,omitempty"`
	Category string   `json:"category,omitempty" doc:"A short term that many images share"`
	Text     string   `json:"text,omitempty" doc:"Free text"`
}

// Finding is a named finding as an image shows it.
type Finding struct {
	FindingValue
	Of string `json:"of" enum:"image,study" doc:"What it was given for. The image's own outranks its study's."`
}

func presentFindings(i *record.Instance) map[string]Finding {
	presented := map[string]Finding{}
	for name, value := range i.Findings {
		finding := Finding{FindingValue: FindingValue(value), Of: "study"}
		if slices.Contains(i.OwnFindings, name) {
			finding.Of = "image"
		}
		presented[name] = finding
	}
	return presented
}

func presentValues(findings record.NamedFindings) map[string]FindingValue {
	presented := map[string]FindingValue{}
	for name, value := range findings {
		presented[name] = FindingValue(value)
	}
	return presented
}

func parseValues(sent map[string]FindingValue) record.NamedFindings {
	findings := record.NamedFindings{}
	for name, value := range sent {
		findings[name] = record.FindingValue(value)
	}
	return findings
}

// FindingsChange has the findings to set, by name. An empty value removes one, and those that it does not name stay.
type FindingsChange struct {
	Image map[string]FindingValue `json:"image,omitempty"`
	Study map[string]FindingValue `json:"study,omitempty" doc:"These hold for all the study's images of the same kind"`
}

type changeFindingsInput struct {
	NamedImage
	Conditional
	Body FindingsChange
}

func (c *call) changeFindings(ctx context.Context, in *changeFindingsInput) (*Record, error) {
	change := record.FindingsChange{Image: parseValues(in.Body.Image), Study: parseValues(in.Body.Study)}
	return c.changeImage(ctx, in.NamedImage, func(i *record.Instance) (*record.Instance, error) {
		changed, err := c.Catalogue.ChangeFindings(ctx, i, change, c.editor(c.Name, in.Conditional))
		if hasType[record.InvalidFinding](err) {
			return nil, problemf(http.StatusBadRequest, "%v", err)
		}
		return changed, err
	})
}

// FindingUses lists the findings that the caller's images have, by name.
type FindingUses struct {
	Findings []FindingUse `json:"findings"`
}

// FindingUse says how many images of one kind have a value of one type under a name.
type FindingUse struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Type   string `json:"type" enum:"number,category,text"`
	Images int    `json:"images"`
}

type listFindingsInput struct {
	Archive string  `query:"archive" doc:"Only the images of this archive"`
	Kind    anyKind `query:"kind"`
}

func (c *call) listFindings(ctx context.Context, in *listFindingsInput) (*FindingUses, error) {
	within := c.Narrow(record.Filter{Archives: onlyOrAll(in.Archive), Kinds: onlyOrAll(record.Kind(in.Kind))})
	uses, err := c.Catalogue.FindingUses(ctx, within)
	if err != nil {
		return nil, err
	}
	out := &FindingUses{Findings: []FindingUse{}}
	for _, use := range uses {
		presented := FindingUse{Name: use.Name, Kind: string(use.Kind), Type: string(use.Type), Images: use.Images}
		out.Findings = append(out.Findings, presented)
	}
	return out, nil
}
