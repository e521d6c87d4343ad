package cli

import (
	"cmp"
	"fmt"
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
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		img, err := request[api.Record](c, "GET "+instancePath(args[0]), query, nil)
		if err != nil {
			return err
		}
		return out.print(img, recordTable(img, out.format))
	})
}

// recordTable shows what Akin knows of one image, of either kind.
func recordTable(img api.Record, format outputFormat) *table {
	t := newNameValueTable()
	t.add("sop_instance_uid", img.SOPInstanceUID)
	t.add("archive", img.Archive)
	t.add("patient_id", img.Patient.ID)
	t.add("study_date", img.StudyDate)
	if img.Annotation != nil {
		addAnnotationRows(t, img.Annotation)
	}
	if img.Cervigram != nil {
		addCervigramRows(t, img.Cervigram)
	}
	addFindingRows(t, img)
	if format == formatTable {
		addReportTextRows(t, img)
	}
	if img.Report != nil {
		t.add("report", describeReport(img.Report))
	}
	if img.Held != nil {
		t.add("not_reported", img.Held.Detail)
	}
	return t
}

// describeReport returns what a report states, its UID, its state, and why it waits or has failed.
func describeReport(r *api.Report) string {
	states := r.Code
	if r.IsWithdrawal {
		states = "withdrawal of the earlier report"
	}
	cause := r.Error
	if r.Waiting != nil {
		cause = r.Waiting.Detail
		if !r.Waiting.NextAttempt.IsZero() {
			cause += "; the next attempt is at " + cellText(r.Waiting.NextAttempt)
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s  %s  %s %s", states, r.SOPInstanceUID, r.State, cause))
}

func addAnnotationRows(t *table, a *api.Annotation) {
	t.add("code", a.Code+"  "+a.Meaning)
	if a.SureCode != a.Code {
		t.add("sure_code", a.SureCode)
	}
	t.add("by", cmp.Or(a.CorrectedBy, a.Model))
	t.add("confidence", a.Confidence)
	for n, axis := range a.Axes {
		t.add(axis.Name, fmt.Sprintf("%-4s  %-6s  %s", axis.Code, axisConfidence(a, n), axis.Meaning))
	}
	if a.Turn != 0 {
		t.add("turn", fmt.Sprintf("%d° clockwise from upright; tagged and searched upright", a.Turn))
	}
	if a.TestPattern {
		t.add("test_pattern", "a geometric figure or noise, which the model does not tag")
	}
	for _, w := range a.Witnesses {
		t.add("witness", describeWitness(w))
	}
	for _, found := range a.Contradictions {
		t.add("contradiction", fmt.Sprintf("%s is %s, but the pixels show %s", found.Attribute, found.Header, found.Pixels))
	}
	for _, neighbour := range a.Neighbours {
		// A training example need not be an image of the catalogue.
		uid := ""
		if neighbour.Instance != nil {
			uid = neighbour.Instance.SOPInstanceUID
		}
		t.add("neighbour", fmt.Sprintf("%s  %.3f  %s", neighbour.Code, neighbour.Distance, uid))
	}
}

// axisConfidence returns the confidence of the nth axis of a code, as text. It returns "" if the axis is unknown.
func axisConfidence(a *api.Annotation, n int) string {
	axis := a.Axes[n]
	switch {
	case axis.Code == irma.Unknown[n]:
		return ""
	case axis.Confidence == 0:
		// A tag from an earlier version has no confidence for an axis that the header gave.
		return "header"
	}
	return fmt.Sprintf("%.2f", axis.Confidence)
}

// describeWitness says in one line what a witness said, and whether it was overruled.
func describeWitness(w api.Witness) string {
	line := w.Name
	if w.Text != "" {
		line += fmt.Sprintf(" %q", w.Text)
	}
	line += ": " + cmp.Or(w.Meaning, "not understood")
	if w.Learnt {
		line += ", as learnt at this site"
	}
	if w.Overruled {
		line += " (overruled)"
	}
	return line
}

func addCervigramRows(t *table, details *api.Cervigram) {
	if details.Frames > 1 {
		t.add("frame", fmt.Sprintf("%d of %d", details.Frame, details.Frames))
	}
	t.add("stage", details.Stage)
	if details.SuggestedStage != "" {
		t.add("suggested_stage", details.SuggestedStage+" (a guess from the colours)")
	}
	t.add("histology", details.Findings.Histology)
	t.add("hpv", details.Findings.HPV)
	t.add("swede_score", swedeScore(details.Findings))
	t.add("note", details.Findings.Note)
	for _, marking := range details.Markings {
		author := cmp.Or(marking.Author, "an unnamed author")
		t.add("marking", fmt.Sprintf("%d  by %s: %s", marking.ID, author, describeMarking(marking)))
		if marking.Report != nil {
			t.add("report", describeReport(marking.Report))
		}
		if marking.Held != nil {
			t.add("not_reported", marking.Held.Detail)
		}
	}
}
