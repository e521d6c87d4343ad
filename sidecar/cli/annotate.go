package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store/blob"
)

func annotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "annotate --model MODEL FILE...",
		Short: "Give image files their IRMA codes",
		Long: `Annotate prints the code that the pixels alone suggest for each DICOM, PNG or JPEG
file, or for all in a folder. A * marks a position that the model is unsure of,
and the confidence is the probability that no other position is wrong.
An image that lies on its side or upside down is turned upright first.

With --sr it also writes a structured report for each DICOM radiograph that
reaches the threshold. A report takes the side, and digital or film, from the header.`,
		Example: "  akin annotate --model site.akin chest.dcm\n" +
			"  akin annotate --model site.akin --format csv incoming/\n" +
			"  akin annotate --model site.akin --sr reports/ chest.dcm",
		Args: cobra.MinimumNArgs(1),
	}
	out := addFormatFlag(cmd)
	tagging := addTaggerFlags(cmd)
	modelPath := cmd.Flags().String("model", "", "the model `file`, from akin train")
	_ = cmd.MarkFlagRequired("model")
	var a annotator
	cmd.Flags().StringVar(&a.reportFolder, "sr", "", "write structured reports into this `folder`")
	style := cmd.Flags().String("report-style", string(report.Readable), fmt.Sprintf("one of %v", report.Styles))
	addThresholdFlag(cmd, &a.reportThreshold, "the least confidence for a report; 0 reports every answer")

	return withBody(cmd, func(args []string) (err error) {
		a.reportStyle = report.Style(*style)
		if !slices.Contains(report.Styles, a.reportStyle) {
			return usageErrorf("--report-style must be one of %v", report.Styles)
		}
		a.model, a.options, err = tagging.openModel(*modelPath)
		if err != nil {
			return err
		}
		files, err := listFiles(args)
		if err != nil {
			return err
		}
		annotations, filesErr := processFiles(cmd, "annotating", files, a.annotate)
		if len(annotations) == 0 {
			return filesErr
		}
		for _, annotated := range annotations {
			if annotated.NoReport != "" {
				notef(cmd, "%s: no report: %s", annotated.File, annotated.NoReport)
			}
		}
		if err := out.print(annotations, a.table(annotations)); err != nil {
			return err
		}
		return filesErr
	})
}

// annotation is the result for one file. Its code is the answer from the pixels alone.
type annotation struct {
	File       string             `json:"file"`
	Code       irma.Code          `json:"code"`
	Confidence float64            `json:"confidence"`
	Meaning    string             `json:"meaning"`
	Axes       map[string]float64 `json:"axis_confidence"`
	Unfamiliar bool               `json:"unfamiliar"`
	Neighbours []record.Neighbour `json:"neighbours"`
	// Turn is how far the image is turned from upright, in degrees clockwise.
	Turn radiograph.Turn `json:"turn"`
	// TestPattern marks a geometric figure or noise.
	TestPattern bool `json:"test_pattern,omitempty"`
	// Report is the path of the report that was written.
	Report string `json:"report,omitempty"`
	// NoReport says why no report was written, if one was asked for.
	NoReport string `json:"no_report,omitempty"`
}

// annotator tags files with a model, and may write their reports.
type annotator struct {
	model   *radiographs.Model
	options tagger.Options
	// reportFolder is "" if no reports are wanted.
	reportFolder    string
	reportStyle     report.Style
	reportThreshold float64
}

func (a *annotator) annotate(path string) (annotation, error) {
	img, err := loadRadiograph(path)
	if err != nil {
		return annotation{}, err
	}
	view := radiograph.NewView(img.Grey)
	encoder := a.options.Encoder
	upright, err := a.model.AnnotateUpright(view, tagger.Describe(view, encoder), encoder)
	if err != nil {
		return annotation{}, err
	}
	answer := upright.Answer
	// There is no configuration here, and so the labeller has none of a site's rules.
	labeller := new(header.Labeller)
	tagging := radiographs.PixelTag(a.model.Name, answer, img.Header, labeller)
	tagging = radiographs.WithTurn(tagging, upright)
	result := annotation{
		File:        path,
		Code:        answer.Code,
		Confidence:  answer.Confidence,
		Meaning:     a.options.Hierarchy.Describe(answer.Code),
		Axes:        map[string]float64{},
		Unfamiliar:  answer.Unfamiliar,
		Neighbours:  tagging.Neighbours,
		Turn:        upright.Turn,
		TestPattern: upright.TestPattern,
	}
	for _, axis := range irma.Axes {
		result.Axes[axis.String()] = answer.Axes[axis]
	}
	if a.reportFolder == "" {
		return result, nil
	}
	result.NoReport = a.whyNoReport(img, tagging)
	if result.NoReport == "" {
		result.Report, err = a.writeReport(img, tagging)
	}
	return result, err
}

// whyNoReport says why an image may not have a report of its tag. It returns "" if it may.
func (a *annotator) whyNoReport(img *record.Image, tagging *record.Tagging) string {
	if img.Unreportable != "" {
		return img.Unreportable
	}
	disputed := len(tagging.Contradictions) > 0
	return radiographs.Doubt(tagging.Confidence, disputed, a.reportThreshold).Explain()
}

// writeReport writes the report of an image's tag into the folder, and returns its path.
func (a *annotator) writeReport(img *record.Image, tagging *record.Tagging) (string, error) {
	content := report.Tag{
		Code:       tagging.Code,
		Confidence: tagging.Confidence,
		Model:      a.model.Name,
		Hierarchy:  a.options.Hierarchy,
	}
	subject, err := dicomio.Parse(img.Subject)
	if err != nil {
		return "", err
	}
	basis := report.Basis{Pixels: img.PixelDigest()}
	name := report.ImageName{Numbers: img.Numbers, SeriesDescription: img.Header.SeriesDescription}
	place := report.Place{Image: name, Number: 1}
	uids, object, err := report.Write(subject.Dataset, content, a.reportStyle, place, basis)
	if err != nil {
		return "", err
	}
	path := filepath.Join(a.reportFolder, uids.Instance+".dcm")
	return path, blob.WriteFile(path, object, 0o640)
}

// table has a row for each file. It has a column for the reports only if they are wanted.
func (a *annotator) table(annotations []annotation) *table {
	t := newTable("file", "code", "confidence", "meaning")
	if a.reportFolder != "" {
		t.columns = append(t.columns, "report")
	}
	for _, annotated := range annotations {
		row := []any{annotated.File, annotated.Code, annotated.Confidence, annotated.Meaning}
		if a.reportFolder != "" {
			row = append(row, annotated.Report)
		}
		t.add(row...)
	}
	return t
}
