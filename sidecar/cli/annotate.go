package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/report"
	"example.com/akin/sidecar/store"
)

type annotation struct {
	File       string             `json:"file"`
	Code       irma.Code          `json:"code"`
	Confidence float64            `json:"confidence"`
	Meaning    string             `json:"meaning"`
	Axes       map[string]float64 `json:"axis_confidence"`
	Unfamiliar bool               `json:"unfamiliar"`
	Neighbours []store.Neighbour  `json:"neighbours"`
	Report     string             `json:"report,omitempty"`
	NoReport   string             `json:"no_report,omitempty"`
}

// annotator tags files.
type annotator struct {
	model *catalogue.Model
	tagger.Options
	reports   string
	style     report.Style
	threshold float64
}

func annotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "annotate --model MODEL FILE...",
		Short: "Give image files their IRMA codes",
		Long: `Annotate prints the code that the pixels alone suggest for each DICOM, PNG or JPEG
file, or for all in a folder. A * marks a position that the model is unsure of,
and the confidence is the probability that no other position is wrong.

With --sr it also writes a structured report for each DICOM radiograph that
reaches the threshold. A report takes the side, and digital or film, from the header.`,
		Example: "  akin annotate --model site.akin chest.dcm\n  akin annotate --model site.akin --format csv incoming/\n" +
			"  akin annotate --model site.akin --sr reports/ chest.dcm",
		Args: cobra.MinimumNArgs(1),
	}
	var a annotator
	method, out := methodFlags(cmd, false), formatFlag(cmd)
	threshold := thresholdFlag(cmd, "the least confidence for a report; 0 reports every answer")
	path := cmd.Flags().String("model", "", "the model `file`, from akin train")
	_ = cmd.MarkFlagRequired("model")
	cmd.Flags().StringVar(&a.reports, "sr", "", "write structured reports into this `folder`")
	cmd.Flags().StringVar((*string)(&a.style), "report-style", string(report.Readable), fmt.Sprintf("one of %v", report.Styles))
	cmd.RunE = run(func(cmd *cobra.Command, args []string) (err error) {
		if a.threshold = *threshold; !slices.Contains(report.Styles, a.style) {
			return usagef("--report-style must be one of %v", report.Styles)
		}
		if a.model, a.Options, err = method.open(*path); err != nil {
			return err
		}
		files, err := expand(args)
		if err != nil {
			return err
		}
		results, failed := eachFile(cmd, "annotating", files, a.annotate)
		if len(results) == 0 {
			return failed
		}
		t := newTable("file", "code", "confidence", "meaning")
		if a.reports != "" {
			t.header = append(t.header, "report")
		}
		for _, r := range results {
			t.add([]any{r.File, r.Code, r.Confidence, r.Meaning, r.Report}[:len(t.header)]...)
			if r.NoReport != "" {
				note(cmd, "%s: no report: %s", r.File, r.NoReport)
			}
		}
		return cmp.Or(out.print(cmd, results, t), failed)
	})
	return cmd
}

// loadImage reads a file, and marks one that is sound but not for Akin.
func loadImage(path string) (*intake.Image, error) {
	img, err := intake.Load(path)
	if _, skipped := errors.AsType[intake.Skip](err); skipped || errors.Is(err, intake.ErrUnknownFormat) {
		return nil, passedOver{err}
	}
	return img, err
}

func (a *annotator) annotate(path string) (annotation, error) {
	img, err := loadImage(path)
	if err != nil {
		return annotation{}, err
	}
	view := radiograph.NewView(img.WorkingCopy)
	answer, err := a.model.Annotate(view, tagger.Describe(view, a.Encoder))
	if err != nil {
		return annotation{}, err
	}
	tagging := catalogue.Tag(a.model.Name, answer, catalogue.Judge(answer), img.Header, new(header.Labeller))
	result := annotation{
		File: path, Code: answer.Code, Confidence: answer.Confidence, Meaning: a.Hierarchy.Describe(answer.Code),
		Axes: map[string]float64{}, Unfamiliar: answer.Unfamiliar, Neighbours: tagging.Neighbours,
	}
	for _, axis := range irma.Axes {
		result.Axes[axis.String()] = answer.Axes[axis]
	}
	if a.reports == "" {
		return result, nil
	}
	doubt := catalogue.Doubt(answer.Confidence, len(tagging.Contradictions) > 0, a.threshold)
	if result.NoReport = cmp.Or(img.Unreportable, doubt.Explain()); result.NoReport != "" {
		return result, nil
	}
	tag := report.Tag{Code: tagging.Code, Confidence: answer.Confidence, Model: a.model.Name, Hierarchy: a.Hierarchy}
	written, object, err := report.Write(img.Subject, tag, a.style, report.Place{Number: 1})
	if err != nil {
		return result, err
	}
	result.Report = filepath.Join(a.reports, written.Instance+".dcm")
	return result, blob.WriteFile(result.Report, object, 0o640)
}
