package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func correctCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "correct UID {CODE | WORDS... | --withdraw}",
		Short: "Give an image the right code, or take a correction back",
		Long: `Correct records a person's code for an image. It outranks the model and the header,
and the next model learns from it. Where the archive takes reports, a new one is
written that names its predecessor.

Give a whole IRMA code, or words for the body part, its side and the view.
What the words leave out is recorded as not known.

With --withdraw, the correction is taken back, and the model's answer counts again.
Its report is superseded by one of that answer, or else by a withdrawal.
"akin history" lists the corrections that an image has had.`,
		Example: `  akin correct 1.2.840.113619.2.55.3 left knee lateral
  akin correct 1.2.840.113619.2.55.3 1111-120-942-700 --by 'Radiology QA'
  akin correct 1.2.840.113619.2.55.3 --withdraw`,
	}
	out := addFormatFlag(cmd)
	query := addArchiveFlag(cmd)
	by := cmd.Flags().String("by", "", "the `name` for the report, in place of the token's")
	withdraw := cmd.Flags().Bool("withdraw", false, "take the image's correction back")
	cmd.MarkFlagsMutuallyExclusive("by", "withdraw")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *withdraw {
			return cobra.ExactArgs(1)(cmd, args)
		}
		return cobra.MinimumNArgs(2)(cmd, args)
	}

	return withClient(cmd, failIfAbsent, func(c *client, args []string) (err error) {
		path := instancePath(args[0]) + "/correction"
		var changed api.Record
		if *withdraw {
			changed, err = request[api.Record](c, "DELETE "+path, query, nil)
		} else {
			correction := api.Correction{Code: strings.Join(args[1:], " "), By: *by}
			changed, err = request[api.Record](c, "PUT "+path, query, correction)
		}
		if err != nil {
			return err
		}
		return out.print(changed, recordTable(changed, out.format))
	})
}
