package cli

import (
	"fmt"
	"image"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/labels"
)

// labelFlags are the flags that name a list of labelled images, and say how to read it.
type labelFlags struct {
	path    string
	options labels.Options
}

func addLabelFlags(cmd *cobra.Command) *labelFlags {
	f := new(labelFlags)
	flags := cmd.Flags()
	flags.StringVar(&f.path, "labels", "", "a CSV `file` with the columns file and code, or an ImageCLEF label file")
	flags.StringVar(&f.options.Images, "images", "", "the `folder` of the images (default: that of the labels)")
	flags.StringVar(&f.options.Classes, "classes", "", "ImageCLEF's `file` of class numbers and their codes")
	flags.StringVar(&f.options.Column, "column", "", "the `column` with the labels (default code)")
	_ = cmd.MarkFlagRequired("labels")
	return f
}

// read returns the rows of the list that --labels names.
func (f *labelFlags) read() ([]labels.Row, error) { return f.options.Read(f.path) }

// examplesOf turns the rows of a list into examples, whose images are read when they are needed.
func examplesOf(rows []labels.Row) []tagger.Example {
	examples := make([]tagger.Example, len(rows))
	for i, row := range rows {
		examples[i] = tagger.Example{
			// A model keeps the IDs of its examples. A file name might name a patient, so the ID is the line.
			ID:      fmt.Sprintf("line %d", row.Line),
			Group:   row.Patient,
			Code:    row.Code,
			Trusted: true,
			Image:   func() (*image.Gray, error) { return loadWorkingCopy(row.Path) },
		}
	}
	return examples
}

func loadWorkingCopy(path string) (*image.Gray, error) {
	img, err := intake.Load(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	return img.Grey, nil
}
