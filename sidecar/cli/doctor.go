package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Try the configuration and each connection, and say how to mend them",
		Example: "  akin doctor --config akin.toml",
		Args:    cobra.NoArgs,
	}
	flags, out := installationFlags(cmd), formatFlag(cmd)
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) error {
		cfg, err := flags.load()
		if err != nil {
			return err
		}
		findings := doctor.Examine(cmd.Context(), cfg)
		t := newTable("check", "result", "detail")
		for _, f := range findings {
			if f.OK {
				t.add(f.Check, "ok", f.Detail)
			} else {
				t.add(f.Check, "FAILED", f.Detail)
				t.add(f.Check, "to mend", f.Remedy)
			}
		}
		if err := out.print(cmd, findings, t); err != nil || !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return !f.OK }) {
			return err
		}
		return errors.New("a check failed")
	})
	return cmd
}
