package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/akin/features/encoder"
	"example.com/akin/sidecar/radiographs/weights"
)

func encoderCommand() *cobra.Command {
	return parentCommand("encoder", "Install the optional pretrained encoder", encoderPullCommand())
}

func encoderPullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Download the pretrained encoder",
		Long: "Pull downloads " + encoder.Repository + ` (88 MB, Apache-2.0) from huggingface.co, or
from $HF_ENDPOINT, and checks it against a pinned checksum. Training uses it from
then on. Restart a running server for it to do so too.`,
		Example: "  akin encoder pull\n" +
			"  akin encoder pull --dir /var/lib/akin/encoder",
		Args: cobra.NoArgs,
	}
	folder := cmd.Flags().
		String("dir", weights.DefaultDir(), "the `folder` to keep it in; $AKIN_ENCODER sets the default")
	return withBody(cmd, func([]string) error {
		if *folder == "" {
			return errors.New("there is no cache folder; give --dir")
		}
		bar := newProgressBar(cmd, "downloading")
		err := weights.Pull(cmd.Context(), *folder, func(done, total int64) { bar.update(int(done), int(total)) })
		bar.finish()
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), *folder)
		return nil
	})
}
