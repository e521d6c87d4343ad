package cli

import (
	"cmp"
	"strconv"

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

func duplicatesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "duplicates",
		Short: "List the pictures that an archive has under two patients",
		Long: `Duplicates lists the pictures that an archive has under two patient IDs at once.
The rows with the same number show the same picture. Akin cannot tell which
patient is the right one; mend that in the archive.`,
		Example: "  akin duplicates --archive main",
		Args:    cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		if err := checkArchiveNames(c, query); err != nil {
			return err
		}
		// The list is not nil, so that JSON shows an empty one as [].
		duplicates := []api.Duplicate{}
		for {
			page, err := request[api.Duplicates](c, "GET /duplicates", query, nil)
			if err != nil {
				return err
			}
			duplicates = append(duplicates, page.Duplicates...)
			if page.NextPage == 0 {
				return out.print(duplicates, duplicatesTable(duplicates))
			}
			query.Set("page", strconv.FormatInt(page.NextPage, 10))
		}
	})
}

func duplicatesTable(duplicates []api.Duplicate) *table {
	t := newTable("picture", "archive", "patient_id", "patient_name", "study_date", "accession", "sop_instance_uid")
	for n, duplicate := range duplicates {
		for _, img := range duplicate.Instances {
			t.add(n+1, img.Archive, img.Patient.ID, img.Patient.Name, img.StudyDate, img.Accession, img.SOPInstanceUID)
		}
	}
	return t
}
