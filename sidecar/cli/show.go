package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/api"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show UID",
		Short:   "Show an image's tag or markings, and its reports",
		Example: "  akin show 1.2.840.113619.2.55.3",
		Args:    cobra.ExactArgs(1),
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		record, err := request[api.Record](c, "GET /instances/"+url.PathEscape(args[0]), query, nil)
		if err != nil {
			return err
		}
		return out.print(cmd, record, recordTable(record))
	})
}

func recordTable(r api.Record) *table {
	t := newTable()
	t.add("sop_instance_uid", r.SOPInstanceUID)
	t.add("archive", r.Archive)
	t.add("patient_id", r.Patient.ID)
	t.add("study_date", r.StudyDate)
	if a := r.Annotation; a != nil {
		t.add("code", a.Code+"  "+a.Meaning)
		t.add("by", cmp.Or(a.CorrectedBy, a.Model))
		t.add("confidence", a.Confidence)
		for n, axis := range a.Axes {
			t.add(axis.Name, fmt.Sprintf("%-4s  %-6s  %s", axis.Code, axisConfidence(a, n), axis.Meaning))
		}
		for _, found := range a.Contradictions {
			t.add("contradiction", fmt.Sprintf("%s is %s, but the pixels show %s", found.Attribute, found.Header, found.Pixels))
		}
		for _, n := range a.Neighbours {
			t.add("neighbour", fmt.Sprintf("%s  %.3f  %s", n.Code, n.Distance, cmp.Or(n.Instance, new(api.Summary)).SOPInstanceUID))
		}
	}
	if c := r.Cervigram; c != nil {
		t.add("stage", c.Stage)
		t.add("histology", c.Findings.Histology)
		t.add("hpv", c.Findings.HPV)
		t.add("swede_score", swede(c.Findings))
		t.add("note", c.Findings.Note)
		for _, m := range c.Markings {
			t.add("marking", fmt.Sprintf("%d  by %s: %s", m.ID, cmp.Or(m.Author, "an unnamed author"), marked(m)))
			if m.Report != nil {
				t.add("report", fmt.Sprintf("%s  %s %s", m.Report.SOPInstanceUID, m.Report.State, m.Report.Error))
			}
			if m.Held != nil {
				t.add("not_reported", m.Held.Detail)
			}
		}
	}
	if r.Report != nil {
		t.add("report", fmt.Sprintf("%s  %s  %s %s", r.Report.Code, r.Report.SOPInstanceUID, r.Report.State, r.Report.Error))
	}
	if r.Held != nil {
		t.add("not_reported", r.Held.Detail)
	}
	return t
}

// axisConfidence gives the model's confidence only for what it stated itself.
func axisConfidence(a *api.Annotation, n int) string {
	switch unknown := irma.Unknown[n]; {
	case a.Axes[n].Code == unknown:
		return ""
	case a.CorrectedBy == "" && strings.Split(a.PixelCode, "-")[n] == unknown:
		return "header"
	}
	return fmt.Sprintf("%.2f", a.Axes[n].Confidence)
}
