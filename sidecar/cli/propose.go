package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/colposcopy"
)

func proposeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "propose IMAGE",
		Short: "Draft a marking of a cervigram",
		Long: `Propose prints a program's draft of the os, the cervix and the acetowhite regions,
as the JSON that --marking takes. Look it over and mend it before you use it.`,
		Example: "  akin propose cervix.jpg > draft.json",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		img, err := loadCervigram(args[0])
		if err != nil {
			return err
		}
		draft, err := colposcopy.Propose(img.Photograph, img.Size())
		if err != nil {
			return about(args[0], err)
		}
		note(cmd, "This is a proposal, not a diagnosis. No person has confirmed it.")
		return json.NewEncoder(cmd.OutOrStdout()).Encode(draft)
	})
	return cmd
}
