package cli

import (
	"math"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/service"
)

// taggerFlags are the flags of the commands that train or use a model on files.
type taggerFlags struct {
	method    string
	encoder   string
	hierarchy string
}

// addTaggerFlags adds the flags that a command needs to use a model.
func addTaggerFlags(cmd *cobra.Command) *taggerFlags {
	f := new(taggerFlags)
	addEncoderFlag(cmd, &f.encoder)
	cmd.Flags().StringVar(&f.hierarchy, "hierarchy", "",
		"the official IRMA code `file`, for codes beyond the built-in crosswalk")
	return f
}

func addEncoderFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "encoder", "",
		"the `folder` of the pretrained encoder, or none (default: the installed one, if any)")
}

// addTrainingFlags adds the flags that a command needs to train a model, or to use one.
func addTrainingFlags(cmd *cobra.Command) *taggerFlags {
	f := addTaggerFlags(cmd)
	cmd.Flags().StringVar(&f.method, "method", tagger.MethodDefault,
		"default, or relative-vector for the method of the ImageCLEF 2007 paper")
	return f
}

// trainingOptions returns the options with which to train a new model.
func (f *taggerFlags) trainingOptions() (tagger.Options, error) {
	if f.method != tagger.MethodDefault && f.method != tagger.MethodRelativeVector {
		return tagger.Options{}, usageErrorf("--method is %q; it must be %s or %s",
			f.method, tagger.MethodDefault, tagger.MethodRelativeVector)
	}
	needsEncoder := f.method == tagger.MethodDefault
	options, err := f.loadOptions(needsEncoder)
	options.Method = f.method
	return options, err
}

// openModel reads a model file, and returns the model with the options that go with it.
func (f *taggerFlags) openModel(path string) (*radiographs.Model, tagger.Options, error) {
	model, err := learning.ReadFile(path)
	if err != nil {
		return nil, tagger.Options{}, err
	}
	needsEncoder := model.Info().Encoder != ""
	options, err := f.loadOptions(needsEncoder)
	if err != nil {
		return nil, tagger.Options{}, err
	}
	return model, options, learning.CheckEncoder(model.Model, options.Encoder)
}

// loadOptions reads the code hierarchy. It loads the encoder only if that is needed, since it is large.
func (f *taggerFlags) loadOptions(needsEncoder bool) (options tagger.Options, err error) {
	options.Hierarchy, err = service.ReadHierarchy(f.hierarchy)
	if err != nil {
		return options, err
	}
	if needsEncoder {
		options.Encoder, err = service.OpenEncoder(f.encoder)
	}
	return options, err
}

// addThresholdFlag adds --report-threshold, and has the command check its value before it runs.
func addThresholdFlag(cmd *cobra.Command, threshold *float64, usage string) {
	cmd.Flags().Float64Var(threshold, "report-threshold", tagger.DefaultThreshold, usage)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if math.IsNaN(*threshold) || *threshold < 0 || *threshold > 1 {
			return usageErrorf("--report-threshold must be from 0 to 1")
		}
		return nil
	}
}
