package cli

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/akin/sidecar/api"
)

// printResults writes the results of a search, after any remarks on them.
func printResults(out *printer, found api.Results) error {
	if like := found.Like; like != nil {
		const format = "Ranked by %s. On %d held-out patients its kappa is %.2f, and the plain search's is %.2f.\n"
		out.cmd.PrintErrf(format, like.Name, like.Patients, *like.Kappa, *like.PlainKappa)
	}
	if why := found.WhyEmpty; why != nil {
		out.cmd.PrintErrf("No results: %s.\n", why.Detail)
	}
	tableOf := radiographResultsTable
	// Only a search for cervigrams says what it compared.
	if found.Query != nil {
		tableOf = cervigramResultsTable
	}
	results := tableOf(found)
	if out.format == formatTable {
		addSentenceColumn(results, sentencesOfResults(found))
	}
	return out.print(found, results)
}

// radiographResultsTable also has the place in each case, if the search had a box.
func radiographResultsTable(found api.Results) *table {
	columns := []string{"distance", "sop_instance_uid", "study_date", "code", "meaning", "source"}
	hasFindings := slices.ContainsFunc(found.Results, func(r api.Result) bool { return len(r.Findings) > 0 })
	if hasFindings {
		columns = append(columns, "findings")
	}
	hasBoxes := len(found.Results) > 0 && found.Results[0].Box != nil
	if hasBoxes {
		columns = append(columns, "box", "mirrored")
	}

	t := newTable(columns...)
	for _, result := range found.Results {
		row := []any{
			result.Distance,
			result.SOPInstanceUID,
			result.StudyDate,
			result.Code,
			result.Meaning,
			sourceOf(result),
		}
		if hasFindings {
			row = append(row, findingsCell(result.Summary))
		}
		if hasBoxes {
			row = append(row, boxText(result.Box), result.Box.Mirrored)
		}
		t.add(row...)
	}
	return t
}

// boxText writes a box as --box takes it.
func boxText(box *api.Box) string {
	return fmt.Sprintf("%d,%d,%d,%d", box.X, box.Y, box.Width, box.Height)
}

// cervigramResultsTable also has the distance of each cue, if the search compared marked regions.
func cervigramResultsTable(found api.Results) *table {
	hasCues := found.Query.By == "region" || found.Query.By == "case"
	columns := []string{"distance"}
	if hasCues {
		columns = append(columns, "location", "colour", "texture", "size")
	}
	columns = append(columns, "sop_instance_uid", "regions", "stage", "histology", "hpv", "swede_score", "source")

	t := newTable(columns...)
	for _, result := range found.Results {
		row := []any{result.Distance}
		if hasCues {
			row = append(row, result.Cues.Location, result.Cues.Colour, result.Cues.Texture, result.Cues.Size)
		}
		details := result.Cervigram
		findings := details.Findings
		row = append(row, result.SOPInstanceUID, describeMarkings(details.Markings), details.Stage)
		row = append(row, findings.Histology, findings.HPV, swedeScore(findings), sourceOf(result))
		t.add(row...)
	}
	return t
}

// sourceOf returns the file that a result was imported from, or else its archive.
func sourceOf(result api.Result) string { return cmp.Or(result.Source, result.Archive) }
