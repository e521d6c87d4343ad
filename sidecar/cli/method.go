package cli

import (
	"fmt"
	"image"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/labels"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/service"
)

// method is the flags of the commands that train or use a model on files.
type method struct {
	name, encoder, hierarchy string
}

func methodFlags(cmd *cobra.Command, trains bool) *method {
	m := new(method)
	if trains {
		cmd.Flags().StringVar(&m.name, "method", tagger.MethodDefault, "default, or relative-vector for the method of the ImageCLEF 2007 paper")
	}
	cmd.Flags().StringVar(&m.encoder, "encoder", "", "the `folder` of the pretrained encoder, or none (default: the installed one, if any)")
	cmd.Flags().StringVar(&m.hierarchy, "hierarchy", "", "the official IRMA code `file`, for codes beyond the built-in crosswalk")
	return m
}

// options returns the options for training.
func (m *method) options() (opts tagger.Options, err error) {
	if m.name != tagger.MethodDefault && m.name != tagger.MethodRelativeVector {
		return opts, usagef("--method is %q; it must be %s or %s", m.name, tagger.MethodDefault, tagger.MethodRelativeVector)
	}
	opts.Method = m.name
	if opts.Hierarchy, err = service.ReadHierarchy(m.hierarchy); err == nil && m.name == tagger.MethodDefault {
		opts.Encoder, err = service.OpenEncoder(m.encoder)
	}
	return opts, err
}

// open reads a model, and returns it with the options that go with it. It loads the encoder only for a model that needs it.
func (m *method) open(path string) (model *catalogue.Model, opts tagger.Options, err error) {
	if model, err = learning.ReadFile(path); err != nil {
		return nil, opts, err
	}
	if opts.Hierarchy, err = service.ReadHierarchy(m.hierarchy); err == nil && model.Info().Encoder != "" {
		opts.Encoder, err = service.OpenEncoder(m.encoder)
	}
	if err != nil {
		return nil, opts, err
	}
	return model, opts, learning.CheckEncoder(model.Model, opts.Encoder)
}

// labelList is the flags that name a list of labelled images.
type labelList struct {
	path string
	labels.Options
}

func labelFlags(cmd *cobra.Command) *labelList {
	l := new(labelList)
	cmd.Flags().StringVar(&l.path, "labels", "", "a CSV `file` with the columns file and code, or an ImageCLEF label file")
	cmd.Flags().StringVar(&l.Images, "images", "", "the `folder` of the images (default: that of the labels)")
	cmd.Flags().StringVar(&l.Classes, "classes", "", "ImageCLEF's `file` of class numbers and their codes")
	cmd.Flags().StringVar(&l.Column, "column", "", "the `column` with the labels (default code)")
	_ = cmd.MarkFlagRequired("labels")
	return l
}

// examplesOf turns the rows of a list into examples, whose images are read when they are needed.
func examplesOf(rows []labels.Row) []tagger.Example {
	examples := make([]tagger.Example, len(rows))
	for i, row := range rows {
		// Named by line: a model keeps its examples' names, and a file's may name a patient.
		examples[i] = tagger.Example{ID: fmt.Sprintf("line %d", row.Line), Group: row.Patient, Code: row.Code, Trusted: true,
			Image: func() (*image.Gray, error) {
				img, err := intake.Load(row.Path)
				if err != nil {
					return nil, about(row.Path, err)
				}
				return img.WorkingCopy, nil
			},
		}
	}
	return examples
}

func thresholdFlag(cmd *cobra.Command, usage string) *float64 {
	threshold := cmd.Flags().Float64("report-threshold", tagger.DefaultThreshold, usage)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !(*threshold >= 0 && *threshold <= 1) {
			return usagef("--report-threshold must be from 0 to 1")
		}
		return nil
	}
	return threshold
}
