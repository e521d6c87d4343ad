package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func qualityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "quality",
		Short: "Count empty headers, wrong headers and turned images, by station and month",
		Long: `Quality counts each station's radiographs by the month of their study. The share
of empty headers is of all images. Those of wrong headers and of turned images are
of the images that a model has tagged. "akin list --flaw" lists the images.

A header is empty if it has neither BodyPartExamined nor AnatomicRegionSequence.
It is wrong if the tag rules out a body part, a view or a side that it states.`,
		Example: "  akin quality --months 3\n" +
			"  akin quality --confusions --station XR2\n" +
			"  akin list --station XR2 --flaw wrong_header --from 2024-03-01 --to 2024-03-31",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	addQueryFlag(cmd, query, "station", "only the station with this `name`")
	addQueryFlag(cmd, query, "from", "only studies from this `month`, YYYY-MM")
	addQueryFlag(cmd, query, "to", "only studies up to this `month`")
	addQueryFlag(cmd, query, "months", "only the last `number` of months that have images")
	confusions := cmd.Flags().Bool("confusions", false, "print the commonest errors of the headers instead")
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		if err := checkArchiveNames(c, query); err != nil {
			return err
		}
		if err := c.fillFromRecords(); err != nil {
			return err
		}
		if err := c.refreshOutdated(); err != nil {
			return err
		}
		quality, err := request[api.Quality](c, "GET /quality", query, nil)
		if err != nil {
			return err
		}
		if *confusions {
			return out.print(quality.Confusions, confusionsTable(quality.Confusions))
		}
		return out.print(quality, qualityTable(quality.Months))
	})
}

func qualityTable(months []api.StationMonth) *table {
	t := newTable(
		"month", "station", "images", "tagged", "empty_header", "wrong_header", "turned",
		"empty_share", "wrong_share", "turned_share",
	)
	for _, m := range months {
		t.add(
			cmp.Or(m.Month, api.NoValue), cmp.Or(m.Station, api.NoValue), m.Images, m.Tagged,
			m.EmptyHeader, m.WrongHeader, m.Turned, m.EmptyShare, m.WrongShare, m.TurnedShare,
		)
	}
	return t
}

func confusionsTable(confusions []api.Confusion) *table {
	t := newTable("images", "station", "attribute", "header", "pixels", "confusion")
	for _, c := range confusions {
		t.add(c.Images, cmp.Or(c.Station, api.NoValue), c.Attribute, c.Header, c.Pixels, c.Confusion)
	}
	return t
}
