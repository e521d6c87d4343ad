package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/labels"
	"example.com/akin/sidecar/learning"
)

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --labels CSV --out MODEL",
		Short: "Train a model on labelled image files",
		Long: `Train learns IRMA codes from DICOM, PNG or JPEG files. The CSV has the columns
file, relative to the CSV, and code, which may end in * on any axis. An optional
column, patient, keeps each patient's images together while confidence is calibrated.`,
		Example: "  akin train --labels labels.csv --out site.akin\n  akin train --labels labels.csv --out paper.akin --method relative-vector",
		Args:    cobra.NoArgs,
	}
	list, method, out := labelFlags(cmd), methodFlags(cmd, true), formatFlag(cmd)
	path := cmd.Flags().String("out", "", "the model `file` to write")
	_ = cmd.MarkFlagRequired("out")
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) error {
		opts, err := method.options()
		if err != nil {
			return err
		}
		if err := checkModelPath(*path); err != nil {
			return err
		}
		rows, err := list.Read(list.path)
		if err != nil {
			return err
		}
		info, err := trainFile(cmd, rows, opts, *path)
		if err != nil {
			return fmt.Errorf("%s: %w", list.path, err)
		}
		t := newTable()
		t.add("model", *path)
		t.add("method", info.Method)
		t.add("encoder", cmp.Or(info.Encoder, "none"))
		t.add("images", info.Examples)
		t.add("classes", info.Classes)
		return out.print(cmd, t.object(), t)
	})
	return cmd
}

// checkModelPath refuses, before the work is done, to put a model in place of something else.
func checkModelPath(path string) error {
	if info, err := os.Stat(path); err != nil || (info.Size() == 0 && info.Mode().IsRegular()) {
		return nil
	} else if _, err := learning.ReadFile(path); info.IsDir() || errors.Is(err, tagger.ErrNotModel) {
		return usagef("--out %s exists and is not a model, so it is left alone", path)
	}
	return nil
}

func train(cmd *cobra.Command, rows []labels.Row, opts tagger.Options) (*tagger.Model, error) {
	var finish func()
	opts.Progress, finish = progress(cmd, "training")
	defer finish()
	return tagger.Train(cmd.Context(), examplesOf(rows), opts)
}

func trainFile(cmd *cobra.Command, rows []labels.Row, opts tagger.Options, path string) (tagger.Info, error) {
	model, err := train(cmd, rows, opts)
	if err != nil {
		return tagger.Info{}, err
	}
	file, err := model.MarshalBinary()
	if err != nil {
		return tagger.Info{}, err
	}
	return model.Info(), blob.WriteFile(path, file, 0o644)
}
