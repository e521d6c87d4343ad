package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/internal/version"
)

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version of Akin and of its formats",
		Args:  cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withBody(cmd, func([]string) error {
		t := newNameValueTable()
		t.add("akin", version.String())
		t.add("go", runtime.Version())
		t.add("platform", runtime.GOOS+"/"+runtime.GOARCH)
		t.add("model_format", tagger.ModelVersion)
		t.add("signature_format", radiograph.SignatureVersion)
		return out.printNameValues(t)
	})
}
