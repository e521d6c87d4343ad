package cli

import (
	"maps"
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/outbox"
)

func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List the images whose body part is too unsure for a report",
		Example: "  akin review --from 2024-06-01\n" +
			"  akin correct 1.2.840.113619.2.55.3 1111-120-942-700",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	filter := addFilterFlags(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		images, err := listQueue(c, outbox.Unsure, filter)
		if err != nil {
			return err
		}
		t := newTable("sop_instance_uid", "archive", "study_date", "code", "confidence", "meaning")
		for _, img := range images {
			t.add(img.SOPInstanceUID, img.Archive, img.StudyDate, img.Code, img.Annotation.Confidence, img.Meaning)
		}
		return out.print(images, t)
	})
}

// listQueue returns all the images that pass a filter, and wait for a person's review for the given reason.
func listQueue(c *client, reason outbox.Hold, filter url.Values) ([]*api.Record, error) {
	query := maps.Clone(filter)
	query.Set("queue", string(reason))
	list, err := listImages(c, query, 0)
	return list.Instances, err
}
