package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func orphansCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "orphans ARCHIVE",
		Short: "List Akin's reports whose images are gone",
		Long: `Orphans lists the reports that an archive still holds of images that were deleted
or rejected. Akin never deletes anything there, so that is left to you.`,
		Example: "  akin orphans main --format csv",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		list, err := request[api.Orphans](c, "GET "+archivePath(args[0])+"/orphaned-reports", nil, nil)
		if err != nil {
			return err
		}
		t := newTable("report_uid", "study_instance_uid", "image_uid", "created_at")
		for _, orphan := range list.Reports {
			t.add(orphan.SOPInstanceUID, orphan.StudyInstanceUID, orphan.ImageUID, orphan.CreatedAt)
		}
		return out.print(list, t)
	})
}
