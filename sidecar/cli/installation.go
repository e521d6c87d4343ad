package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

// installation is the flags that name a data folder.
type installation struct {
	config, data, model string
}

func installationFlags(cmd *cobra.Command) *installation {
	i := new(installation)
	cmd.Flags().StringVar(&i.config, "config", os.Getenv("AKIN_CONFIG"), "the configuration `file` (default $AKIN_CONFIG)")
	cmd.Flags().StringVar(&i.data, "data", "", "the data `folder`, in place of the configured one (default akin-data)")
	return i
}

func (i *installation) load() (cfg *config.Config, err error) {
	if i.config != "" {
		cfg, err = config.Load(i.config)
	} else {
		cfg = config.Default()
		err = cfg.Complete(".")
	}
	if err != nil {
		return nil, err
	}
	cfg.SetData(cmp.Or(i.data, cfg.Data))
	cfg.Model = cmp.Or(i.model, cfg.Model)
	return cfg, nil
}

func mustExist(cfg *config.Config) error {
	if !cfg.Clustered() && !service.Exists(cfg.Data) {
		return fmt.Errorf("%s holds no catalogue; name one with --config or --data, or start one with `akin import` or `akin serve`", cfg.Data)
	}
	return nil
}
