package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/radiographs/labels"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/store/blob"
)

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --labels CSV --out MODEL",
		Short: "Train a model on labelled image files",
		Long: `Train learns IRMA codes from DICOM, PNG or JPEG files. The CSV has the columns
file, relative to the CSV, and code, which may end in * on any axis. An optional
column, patient, keeps each patient's images together while confidence is calibrated.`,
		Example: "  akin train --labels labels.csv --out site.akin\n" +
			"  akin train --labels labels.csv --out paper.akin --method relative-vector",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	list := addLabelFlags(cmd)
	training := addTrainingFlags(cmd)
	path := cmd.Flags().String("out", "", "the model `file` to write")
	_ = cmd.MarkFlagRequired("out")

	return withBody(cmd, func([]string) error {
		options, err := training.trainingOptions()
		if err != nil {
			return err
		}
		if holdsOtherThanModel(*path) {
			return usageErrorf("--out %s exists and is not a model, so it is left alone", *path)
		}
		rows, err := list.read()
		if err != nil {
			return err
		}
		info, err := trainToFile(cmd, rows, options, *path)
		if err != nil {
			return fmt.Errorf("%s: %w", list.path, err)
		}
		t := newNameValueTable()
		t.add("model", *path)
		t.add("method", info.Method)
		t.add("encoder", cmp.Or(info.Encoder, "none"))
		t.add("images", info.Examples)
		t.add("classes", info.Classes)
		return out.printNameValues(t)
	})
}

// holdsOtherThanModel tells that writing a model to a path would replace something other than a model or an empty file.
func holdsOtherThanModel(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false
	case info.IsDir():
		return true
	case info.Mode().IsRegular() && info.Size() == 0:
		return false
	}
	_, err = learning.ReadFile(path)
	return errors.Is(err, tagger.ErrNotModel)
}

// train trains a model on the rows of a list, with a progress bar.
func train(cmd *cobra.Command, rows []labels.Row, options tagger.Options) (*tagger.Model, error) {
	bar := newProgressBar(cmd, "training")
	defer bar.finish()
	options.Progress = bar.update
	return tagger.Train(cmd.Context(), examplesOf(rows), options)
}

// trainToFile trains a model, and writes it to a path.
func trainToFile(cmd *cobra.Command, rows []labels.Row, options tagger.Options, path string) (tagger.Info, error) {
	model, err := train(cmd, rows, options)
	if err != nil {
		return tagger.Info{}, err
	}
	encoded, err := model.MarshalBinary()
	if err != nil {
		return tagger.Info{}, err
	}
	return model.Info(), blob.WriteFile(path, encoded, 0o644)
}
