package cli

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/radiographs/evaluation"
	"example.com/akin/sidecar/radiographs/labels"
	"example.com/akin/sidecar/store/blob"
)

func evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate --labels CSV",
		Short: "Measure accuracy on labelled image files",
		Long: `Evaluate scores what akin annotate would print, abstentions included, by
ImageCLEF's hierarchical error. It cross-validates on the CSV's fold column, or
tests a model, or trains on a second list and tests on the first.`,
		Example: "  akin evaluate --labels labels.csv --report evaluation.html\n" +
			"  akin evaluate --labels test.csv --model site.akin\n" +
			"  akin evaluate --method relative-vector --train train.txt --labels test.txt --classes classes.txt --images png/",
		Args: cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	e := &experiment{cmd: cmd}
	e.list = addLabelFlags(cmd)
	e.tagging = addTrainingFlags(cmd)
	addThresholdFlag(cmd, &e.threshold, "the confidence from which an answer counts as reported")
	cmd.Flags().StringVar(&e.modelPath, "model", "", "test this model `file`")
	cmd.Flags().StringVar(&e.trainingPath, "train", "", "train on this `list`, which is read like --labels")
	htmlPath := cmd.Flags().String("report", "", "write the plots, confusions and worst mistakes to this HTML `file`")
	cmd.MarkFlagsMutuallyExclusive("model", "train")
	cmd.MarkFlagsMutuallyExclusive("model", "method")

	return withBody(cmd, func([]string) error {
		scores, err := e.run()
		if err != nil {
			return err
		}
		if err := out.print(scores, scoresTable(scores)); err != nil {
			return err
		}
		if *htmlPath == "" {
			return nil
		}
		var html bytes.Buffer
		if err := scores.WriteHTML(&html); err != nil {
			return err
		}
		return blob.WriteFile(*htmlPath, html.Bytes(), 0o644)
	})
}

// experiment is one run of `akin evaluate`. It tests the model in modelPath, or a model that it trains on the list
// in trainingPath. With neither, it cross-validates.
type experiment struct {
	cmd *cobra.Command
	// list names the images to test on.
	list         *labelFlags
	tagging      *taggerFlags
	modelPath    string
	trainingPath string
	threshold    float64
}

func (e *experiment) crossValidates() bool { return e.modelPath == "" && e.trainingPath == "" }

func (e *experiment) run() (evaluation.Report, error) {
	model, options, err := e.loadModelAndOptions()
	if err != nil {
		return evaluation.Report{}, err
	}
	// The list is checked before any training, which may take long.
	rows, err := e.readTestRows(options.Hierarchy)
	if err != nil {
		return evaluation.Report{}, err
	}
	if e.trainingPath != "" {
		model, err = e.train(options)
		if err != nil {
			return evaluation.Report{}, err
		}
	}

	var answers []tagger.Outcome
	if e.crossValidates() {
		answers, err = e.crossValidate(rows, options)
	} else {
		answers, err = e.test(model, rows, options)
	}
	if err != nil {
		return evaluation.Report{}, fmt.Errorf("%s: %w", e.list.path, err)
	}
	return evaluation.Score(joinWithLabels(answers, rows), options.Hierarchy, e.threshold)
}

// loadModelAndOptions returns the model that --model names, with its options.
// Without that flag it returns no model, and the options for training.
func (e *experiment) loadModelAndOptions() (*tagger.Model, tagger.Options, error) {
	if e.modelPath == "" {
		options, err := e.tagging.trainingOptions()
		return nil, options, err
	}
	model, options, err := e.tagging.openModel(e.modelPath)
	if err != nil {
		return nil, options, err
	}
	return model.Model, options, nil
}

// readTestRows reads the list to test on, and checks that every row can be scored.
func (e *experiment) readTestRows(hierarchy *irma.Hierarchy) ([]labels.Row, error) {
	rows, err := e.list.read()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		// Scoring a code against itself fails only if the hierarchy cannot score that code at all.
		if _, err := hierarchy.Error(row.Code, row.Code); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", e.list.path, row.Line, err)
		}
		if row.Fold == "" && e.crossValidates() {
			const advice = "cross-validation needs a fold column, or else give --model or --train"
			return nil, fmt.Errorf("%s, line %d: no fold; %s", e.list.path, row.Line, advice)
		}
	}
	return rows, nil
}

// train trains a model on the list that --train names.
func (e *experiment) train(options tagger.Options) (*tagger.Model, error) {
	rows, err := e.list.options.Read(e.trainingPath)
	if err != nil {
		return nil, err
	}
	model, err := train(e.cmd, rows, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.trainingPath, err)
	}
	return model, nil
}

func (e *experiment) test(model *tagger.Model, rows []labels.Row, options tagger.Options) ([]tagger.Outcome, error) {
	bar := newProgressBar(e.cmd, "evaluating")
	defer bar.finish()
	options.Progress = bar.update
	return tagger.Test(e.cmd.Context(), model, examplesOf(rows), options)
}

func (e *experiment) crossValidate(rows []labels.Row, options tagger.Options) ([]tagger.Outcome, error) {
	foldOfRow := make([]string, len(rows))
	for i, row := range rows {
		foldOfRow[i] = row.Fold
	}
	// Listing the folds lets the user see one that is mistyped.
	sorted := slices.Sorted(slices.Values(foldOfRow))
	notef(e.cmd, "Cross-validating on the folds %q.", slices.Compact(sorted))

	bar := newProgressBar(e.cmd, "evaluating")
	defer bar.finish()
	options.Progress = bar.update
	return tagger.CrossValidate(e.cmd.Context(), examplesOf(rows), foldOfRow, options)
}

// joinWithLabels puts each answer beside the label of its row, and the labels of the rows that a search found for it.
func joinWithLabels(answers []tagger.Outcome, rows []labels.Row) []evaluation.Outcome {
	outcomes := make([]evaluation.Outcome, len(rows))
	for i, tested := range answers {
		outcomes[i] = evaluation.Outcome{
			File:       rows[i].File,
			Truth:      rows[i].Code,
			Answer:     tested.Answer.Code,
			Confidence: tested.Answer.Confidence,
			Axes:       tested.Answer.Axes,
		}
		for _, similarRow := range tested.Similar {
			outcomes[i].Similar = append(outcomes[i].Similar, rows[similarRow].Code)
		}
	}
	return outcomes
}

func scoresTable(scores evaluation.Report) *table {
	t := newNameValueTable()
	t.add("images", scores.Images)
	t.add("error_per_1000", scores.ErrorPer1000)
	t.add("exact_accuracy", scores.Exact)
	for _, axis := range scores.Axes {
		t.add(axis.Axis.String()+"_accuracy", axis.Exact)
	}
	t.add("abstained", scores.Abstained)
	t.add("report_threshold", scores.AtThreshold.Threshold)
	t.add("coverage", scores.AtThreshold.Coverage)
	t.add("precision", scores.AtThreshold.Precision)
	t.add("calibration_error", scores.Calibration.ECE)
	for _, retrieval := range scores.Retrieval {
		t.add(fmt.Sprintf("precision_at_%d", retrieval.K), retrieval.Precision)
	}
	return t
}
