package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show how Akin reads a DICOM file",
		Long: `Inspect prints a file's patient, its encoding, whether Akin would skip it, and the
range, mean and SHA-256 of one frame's stored values, to compare with other decoders.`,
		Example: "  akin inspect chest.dcm\n" +
			"  akin inspect --format json chest.dcm",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	frame := cmd.Flags().Int("frame", 0, "the frame to decode, from 0")
	return withBody(cmd, func(args []string) error {
		path := args[0]
		object, err := dicomio.ReadFile(path)
		if err != nil {
			return err
		}
		result, err := inspect(object, *frame)
		if err != nil {
			return fileError(path, err)
		}
		return out.print(result, result.table())
	})
}

// inspection is how Akin reads one DICOM file.
type inspection struct {
	PatientName string `json:"patient_name"`
	PatientID   string `json:"patient_id"`
	event.Instance
	TransferSyntax string `json:"transfer_syntax"`
	Photometric    string `json:"photometric,omitempty"`
	Rows           int    `json:"rows"`
	Columns        int    `json:"columns"`
	Frames         int    `json:"frames"`
	// Pixels is nil for an object that is not an image.
	Pixels *dicomio.PixelSummary `json:"pixels,omitempty"`
	Header record.Header         `json:"header"`
	// Skipped says why Akin would not index the object.
	Skipped string `json:"skipped,omitempty"`
	// TextError says why some of the header's text could not be decoded.
	TextError string `json:"text_error,omitempty"`
}

// inspect reads an object's header, and decodes one of its frames.
func inspect(object *dicomio.Object, frame int) (inspection, error) {
	result := inspection{
		PatientName:    object.Text(tag.PatientName),
		PatientID:      object.Text(tag.PatientID),
		Instance:       intake.Name(object.Dataset),
		TransferSyntax: object.TransferSyntax,
		Photometric:    object.Text(tag.PhotometricInterpretation),
		Frames:         object.Frames(),
		Header:         header.Read(object.Dataset),
	}
	result.Rows, _ = object.Int(tag.Rows)
	result.Columns, _ = object.Int(tag.Columns)
	if err := object.TextError(); err != nil {
		result.TextError = err.Error()
	}
	_, err := intake.Routing{}.FromObject(object)
	if skip, skipped := errors.AsType[intake.Skip](err); skipped {
		result.Skipped = skip.Error()
	}

	pixels, err := object.Summarize(frame)
	if errors.Is(err, dicomio.ErrNoPixels) {
		return result, nil
	}
	if err != nil {
		return inspection{}, err
	}
	result.Pixels = &pixels
	return result, nil
}

func (i inspection) table() *table {
	t := newNameValueTable()
	t.add("patient_name", i.PatientName)
	t.add("patient_id", i.PatientID)
	t.add("sop_class_uid", i.SOPClassUID)
	t.add("sop_instance_uid", i.SOPInstanceUID)
	t.add("modality", i.Header.Modality)
	t.add("body_part", i.Header.BodyPartExamined)
	t.add("view_position", i.Header.ViewPosition)
	t.add("transfer_syntax", i.TransferSyntax)
	t.add("skipped", cmp.Or(i.Skipped, "no"))
	if i.TextError != "" {
		t.add("text_error", i.TextError)
	}
	if i.Pixels != nil {
		t.add("photometric", i.Photometric)
		t.add("rows", i.Rows)
		t.add("columns", i.Columns)
		t.add("frames", i.Frames)
		t.add("min", i.Pixels.Min)
		t.add("max", i.Pixels.Max)
		t.add("mean", fmt.Sprintf("%.4f", i.Pixels.Mean))
		t.add("sha256", i.Pixels.SHA256)
	}
	return t
}
