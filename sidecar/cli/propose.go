package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/service"
)

func proposeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "propose IMAGE",
		Short: "Propose a marking of a cervigram",
		Long: `Propose prints a program's guess at the os, the cervix and the acetowhite regions,
as the JSON that --marking takes. Look it over and mend it before you use it.`,
		Example: "  akin propose cervix.jpg > proposal.json",
		Args:    cobra.ExactArgs(1),
	}
	var encoderFolder string
	addEncoderFlag(cmd, &encoderFolder)
	var frame int
	addFrameFlag(cmd, &frame)
	return withBody(cmd, func(args []string) error {
		path := args[0]
		img, err := loadCervigram(path, frame)
		if err != nil {
			return err
		}
		encoder, err := service.OpenEncoder(encoderFolder)
		if err != nil {
			return err
		}
		proposal, err := cervigrams.Propose(img.Photograph, img.Size(), img.Stage, service.ForProposals(encoder))
		if err != nil {
			return fileError(path, err)
		}
		notef(cmd, "This is a proposal, not a diagnosis. No person has confirmed it.\n%s", proposal.Caution)
		return json.NewEncoder(cmd.OutOrStdout()).Encode(proposal.Marking.Marking)
	})
}
