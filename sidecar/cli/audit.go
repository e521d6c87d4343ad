package cli

import (
	"github.com/spf13/cobra"

	"example.com/akin/sidecar/catalogue"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List the images whose pixels contradict their header",
		Long: `Audit lists the images whose pixels confidently contradict their BodyPartExamined,
ViewPosition or side. Each is judged by a model that did not train on its header.`,
		Example: "  akin audit --format csv > wrong-headers.csv",
		Args:    cobra.NoArgs,
	}
	out, query := formatFlag(cmd), filterFlags(cmd)
	return withClient(cmd, false, func(c *client, _ []string) error {
		if err := c.catchUp(); err != nil {
			return err
		}
		records, err := c.records(query, catalogue.HeaderDisagrees)
		if err != nil {
			return err
		}
		t := newTable("sop_instance_uid", "archive", "study_date", "attribute", "header", "pixels")
		for _, r := range records {
			for _, found := range r.Annotation.Contradictions {
				t.add(r.SOPInstanceUID, r.Archive, r.StudyDate, found.Attribute, found.Header, found.Pixels)
			}
		}
		return out.print(cmd, records, t)
	})
}
