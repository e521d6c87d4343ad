package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/config"
)

// configFlags are the flags that name a configuration, and override parts of it.
type configFlags struct {
	file string
	data string
	// model has a flag only in the command serve.
	model string
}

func addConfigFlags(cmd *cobra.Command) *configFlags {
	f := new(configFlags)
	flags := cmd.Flags()
	flags.StringVar(&f.file, "config", os.Getenv("AKIN_CONFIG"), "the configuration `file` (default $AKIN_CONFIG)")
	flags.StringVar(&f.data, "data", "", "the data `folder`, in place of the configured one (default akin-data)")
	return f
}

// load returns the configuration, with the values of the flags in place of its own.
func (f *configFlags) load() (*config.Config, error) {
	cfg, err := readConfig(f.file)
	if err != nil {
		return nil, err
	}
	cfg.SetData(cmp.Or(f.data, cfg.Data))
	cfg.Model = cmp.Or(f.model, cfg.Model)
	return cfg, nil
}

// readConfig reads a configuration file. For "" it returns the default configuration.
func readConfig(file string) (*config.Config, error) {
	if file != "" {
		return config.Load(file)
	}
	cfg := config.Default()
	if err := cfg.Complete("."); err != nil {
		return nil, err
	}
	return cfg, nil
}
