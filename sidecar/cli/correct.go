package cli

import (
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
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	by := cmd.Flags().String("by", "", "the `name` for the report, in place of the token's")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		uid := args[0]
		correction := api.Correction{Code: args[1], By: *by}
		corrected, err := request[api.Record](c, "PUT "+instancePath(uid)+"/correction", query, correction)
		if err != nil {
			return err
		}
		return out.print(corrected, recordTable(corrected))
	})
}
