package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/service/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Try the configuration and each connection, and say how to mend them",
		Example: "  akin doctor --config akin.toml",
		Args:    cobra.NoArgs,
	}
	configuration := addConfigFlags(cmd)
	out := addFormatFlag(cmd)
	return withBody(cmd, func([]string) error {
		cfg, err := configuration.load()
		if err != nil {
			return err
		}
		results := doctor.Examine(cmd.Context(), cfg)
		t := newTable("check", "result", "detail")
		anyFailed := false
		for _, result := range results {
			if result.OK {
				t.add(result.Check, "ok", result.Detail)
				continue
			}
			anyFailed = true
			t.add(result.Check, "FAILED", result.Detail)
			t.add(result.Check, "to mend", result.Remedy)
		}
		if err := out.print(results, t); err != nil {
			return err
		}
		if anyFailed {
			return errors.New("a check failed")
		}
		return nil
	})
}
