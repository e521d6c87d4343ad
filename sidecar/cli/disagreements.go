package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/outbox"
)

// headerDisagreementsCommand returns `akin audit`, which lists the images whose pixels contradict their header.
// It has nothing to do with the audit log.
func headerDisagreementsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List the images whose pixels contradict their header",
		Long: `Audit lists the images whose pixels confidently contradict their BodyPartExamined,
ViewPosition or side. Each is judged by a model that did not train on its header.`,
		Example: "  akin audit --format csv > wrong-headers.csv",
		Args:    cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	filter := addFilterFlags(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		if err := c.refreshOutdated(); err != nil {
			return err
		}
		images, err := listQueue(c, outbox.HeaderDisagrees, filter)
		if err != nil {
			return err
		}
		t := newTable("sop_instance_uid", "archive", "study_date", "attribute", "header", "pixels")
		for _, img := range images {
			for _, found := range img.Annotation.Contradictions {
				t.add(img.SOPInstanceUID, img.Archive, img.StudyDate, found.Attribute, found.Header, found.Pixels)
			}
		}
		return out.print(images, t)
	})
}
