package cli

import (
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func orphansCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "orphans ARCHIVE",
		Short:   "List Akin's reports whose images are gone",
		Long:    "Orphans lists the reports that an archive still holds of images that were deleted\nor rejected. Akin never deletes anything there, so that is left to you.",
		Example: "  akin orphans main --format csv",
		Args:    cobra.ExactArgs(1),
	}
	out := formatFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		list, err := request[api.Orphans](c, "GET /archives/"+url.PathEscape(args[0])+"/orphaned-reports", nil, nil)
		if err != nil {
			return err
		}
		t := newTable("report_uid", "study_instance_uid", "image_uid", "created_at")
		for _, r := range list.Reports {
			t.add(r.SOPInstanceUID, r.StudyInstanceUID, r.ImageUID, r.CreatedAt)
		}
		return out.print(cmd, list, t)
	})
}
