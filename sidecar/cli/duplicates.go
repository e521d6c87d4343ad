package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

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
