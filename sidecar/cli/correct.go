package cli

import (
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func correctCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "correct UID CODE",
		Short: "Give an image the right code",
		Long: `Correct records a person's code for an image. It outranks the model and the header,
and the next model learns from it. Where the archive takes reports, a new one is
written that names its predecessor.`,
		Example: "  akin correct 1.2.840.113619.2.55.3 1111-120-942-700 --by 'Radiology QA'",
		Args:    cobra.ExactArgs(2),
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	by := cmd.Flags().String("by", "", "the `name` for the report, in place of the token's")
	return withClient(cmd, false, func(c *client, args []string) error {
		record, err := request[api.Record](c, "PUT /instances/"+url.PathEscape(args[0])+"/correction", query, api.Correction{Code: args[1], By: *by})
		if err != nil {
			return err
		}
		return out.print(cmd, record, recordTable(record))
	})
}
