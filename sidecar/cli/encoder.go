package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/akin/features/encoder"
	"example.com/akin/sidecar/weights"
)

func encoderCommand() *cobra.Command {
	pull := &cobra.Command{
		Use:   "pull",
		Short: "Download the pretrained encoder",
		Long: "Pull downloads " + encoder.Repository + ` (88 MB, Apache-2.0) from huggingface.co, or
from $HF_ENDPOINT, and checks it against a pinned checksum. Training uses it from
then on. Restart a running server for it to do so too.`,
		Example: "  akin encoder pull\n  akin encoder pull --dir /var/lib/akin/encoder",
		Args:    cobra.NoArgs,
	}
	dir := pull.Flags().String("dir", weights.DefaultDir(), "the `folder` to keep it in; $AKIN_ENCODER sets the default")
	pull.RunE = run(func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			return errors.New("there is no cache folder; give --dir")
		}
		update, finish := progress(cmd, "downloading")
		err := weights.Pull(cmd.Context(), *dir, func(done, total int64) { update(int(done), int(total)) })
		finish()
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), *dir)
		}
		return err
	})
	return group("encoder", "Install the optional pretrained encoder", pull)
}
