package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history UID",
		Short: "List who has said what of an image, newest first",
		Long: `History lists each correction, marking, stage and set of findings that a person has
given an image's picture, and each withdrawal. Its JSON has the outlines of earlier
markings too.`,
		Example: "  akin history 1.2.840.113619.2.55.3",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		history, err := request[api.History](c, "GET "+instancePath(args[0])+"/history", query, nil)
		if err != nil {
			return err
		}
		t := newTable("at", "by", "subject", "value")
		for _, entry := range history.Entries {
			t.add(entry.At, entry.By, entry.Subject, describeEntry(entry))
		}
		return out.print(history, t)
	})
}

// describeEntry puts what a person has said in words.
func describeEntry(entry api.HistoryEntry) string {
	author := cmp.Or(entry.Author, "an unnamed author")
	switch {
	case entry.Withdrawn && entry.Subject == "marking":
		return "of " + author + ": withdrawn"
	case entry.Withdrawn:
		return "withdrawn"
	case entry.Marking != nil:
		return "of " + author + ": " + describeRegionTypes(entry.Marking)
	case entry.Elsewhere:
		return "not of this examination, but of another in which the picture was filed: " + describeFindings(entry)
	case entry.Subject == "findings" || entry.Subject == "image_findings":
		return describeFindings(entry)
	case entry.Code != "":
		return entry.Code + "  " + entry.Meaning
	case entry.Stage != "":
		return entry.Stage
	}
	return "set aside a marking from the archive"
}

func describeRegionTypes(outlines *api.Outlines) string {
	var types []string
	for _, region := range outlines.Regions {
		types = append(types, string(region.Type))
	}
	return cmp.Or(strings.Join(types, ", "), "no region")
}

func describeFindings(entry api.HistoryEntry) string {
	findings := cmp.Or(entry.Findings, new(api.Findings))
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, fmt.Sprint(name, " ", value))
		}
	}
	add("histology", findings.Histology)
	add("HPV", findings.HPV)
	add("Swede score", swedeScore(*findings))
	add("note", findings.Note)
	if len(entry.Named) > 0 {
		parts = append(parts, describeValues(entry.Named))
	}
	return cmp.Or(strings.Join(parts, "; "), "none")
}
