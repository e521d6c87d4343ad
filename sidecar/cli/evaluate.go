package cli

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/evaluation"
	"example.com/akin/sidecar/labels"
)

func evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate --labels CSV",
		Short: "Measure accuracy on labelled image files",
		Long: `Evaluate scores what akin annotate would print, abstentions included, by
ImageCLEF's hierarchical error. It cross-validates on the CSV's fold column, or
tests a model, or trains on a second list and tests on the first.`,
		Example: "  akin evaluate --labels labels.csv --report evaluation.html\n  akin evaluate --labels test.csv --model site.akin\n" +
			"  akin evaluate --method relative-vector --train train.txt --labels test.txt --classes classes.txt --images png/",
		Args: cobra.NoArgs,
	}
	list, method, out := labelFlags(cmd), methodFlags(cmd, true), formatFlag(cmd)
	threshold := thresholdFlag(cmd, "the confidence from which an answer counts as reported")
	modelPath := cmd.Flags().String("model", "", "test this model `file`")
	trainPath := cmd.Flags().String("train", "", "train on this `list`, which is read like --labels")
	page := cmd.Flags().String("report", "", "write the plots, confusions and worst mistakes to this HTML `file`")
	cmd.MarkFlagsMutuallyExclusive("model", "train")
	cmd.MarkFlagsMutuallyExclusive("model", "method")
	cmd.RunE = run(func(cmd *cobra.Command, _ []string) (err error) {
		e := experiment{list: list, trainPath: *trainPath}
		if *modelPath != "" {
			var model *catalogue.Model
			if model, e.Options, err = method.open(*modelPath); err == nil {
				e.model = model.Model
			}
		} else {
			e.Options, err = method.options()
		}
		if err != nil {
			return err
		}
		outcomes, err := e.run(cmd)
		if err != nil {
			return err
		}
		result, err := evaluation.Score(outcomes, e.Hierarchy, *threshold)
		if err != nil {
			return err
		}
		if err := out.print(cmd, result, evaluationTable(result)); err != nil || *page == "" {
			return err
		}
		var html bytes.Buffer
		if err := result.WriteHTML(&html); err != nil {
			return err
		}
		return blob.WriteFile(*page, html.Bytes(), 0o644)
	})
	return cmd
}

// experiment tests a model, or trains one on another list first, or else cross-validates.
type experiment struct {
	list      *labelList
	model     *tagger.Model
	trainPath string
	tagger.Options
}

func (e experiment) run(cmd *cobra.Command) ([]evaluation.Outcome, error) {
	rows, err := e.list.Read(e.list.path)
	if err != nil {
		return nil, err
	}
	folds := make([]string, len(rows))
	for i, row := range rows {
		if _, err := e.Hierarchy.Error(row.Code, row.Code); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", e.list.path, row.Line, err)
		}
		if folds[i] = row.Fold; row.Fold == "" && e.model == nil && e.trainPath == "" {
			return nil, fmt.Errorf("%s, line %d: no fold; cross-validation needs a fold column, or else give --model or --train", e.list.path, row.Line)
		}
	}
	if e.trainPath != "" {
		training, err := e.list.Read(e.trainPath)
		if err != nil {
			return nil, err
		}
		if e.model, err = train(cmd, training, e.Options); err != nil {
			return nil, fmt.Errorf("%s: %w", e.trainPath, err)
		}
	}
	if e.model == nil {
		note(cmd, "Cross-validating on the folds %q.", slices.Compact(slices.Sorted(slices.Values(folds)))) // a mistyped one shows here
	}
	var finish func()
	e.Progress, finish = progress(cmd, "evaluating")
	defer finish()
	var answers []tagger.Outcome
	if e.model != nil {
		answers, err = tagger.Test(cmd.Context(), e.model, examplesOf(rows), e.Options)
	} else {
		answers, err = tagger.CrossValidate(cmd.Context(), examplesOf(rows), folds, e.Options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.list.path, err)
	}
	return outcomesOf(rows, answers), nil
}

func outcomesOf(rows []labels.Row, answers []tagger.Outcome) []evaluation.Outcome {
	outcomes := make([]evaluation.Outcome, len(rows))
	for i, o := range answers {
		outcomes[i] = evaluation.Outcome{File: rows[i].File, Truth: rows[i].Code, Answer: o.Answer.Code, Confidence: o.Answer.Confidence, Axes: o.Answer.Axes}
		for _, other := range o.Similar {
			outcomes[i].Similar = append(outcomes[i].Similar, rows[other].Code)
		}
	}
	return outcomes
}

func evaluationTable(r evaluation.Report) *table {
	t := newTable()
	t.add("images", r.Images)
	t.add("error_per_1000", r.ErrorPer1000)
	t.add("exact_accuracy", r.Exact)
	for _, axis := range r.Axes {
		t.add(axis.Axis.String()+"_accuracy", axis.Exact)
	}
	t.add("abstained", r.Abstained)
	t.add("report_threshold", r.AtThreshold.Threshold)
	t.add("coverage", r.AtThreshold.Coverage)
	t.add("precision", r.AtThreshold.Precision)
	t.add("calibration_error", r.Calibration.ECE)
	for _, p := range r.Retrieval {
		t.add(fmt.Sprintf("precision_at_%d", p.K), p.Precision)
	}
	return t
}
