package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/header"
	"example.com/akin/sidecar/intake"
)

type inspection struct {
	PatientName string `json:"patient_name"`
	PatientID   string `json:"patient_id"`
	event.Instance
	TransferSyntax string                `json:"transfer_syntax"`
	Photometric    string                `json:"photometric,omitempty"`
	Rows           int                   `json:"rows"`
	Columns        int                   `json:"columns"`
	Frames         int                   `json:"frames"`
	Pixels         *dicomio.PixelSummary `json:"pixels,omitempty"`
	Header         header.Facts          `json:"header"`
	Skipped        string                `json:"skipped,omitempty"`
	TextError      string                `json:"text_error,omitempty"`
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show how Akin reads a DICOM file",
		Long: `Inspect prints a file's patient, its encoding, whether Akin would skip it, and the
range, mean and SHA-256 of one frame's stored values, to compare with other decoders.`,
		Example: "  akin inspect chest.dcm\n  akin inspect --format json chest.dcm",
		Args:    cobra.ExactArgs(1),
	}
	out := formatFlag(cmd)
	frame := cmd.Flags().Int("frame", 0, "the frame to decode, from 0")
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		object, err := dicomio.ReadFile(args[0])
		if err != nil {
			return err
		}
		r := inspection{
			PatientName: object.Text(tag.PatientName), PatientID: object.Text(tag.PatientID), Instance: intake.Name(object.Dataset),
			TransferSyntax: object.TransferSyntax, Photometric: object.Text(tag.PhotometricInterpretation),
			Frames: object.Frames(), Header: header.Read(object.Dataset),
			TextError: message(object.TextError()),
		}
		_, err = intake.Routing{}.FromObject(object)
		if skip, ok := errors.AsType[intake.Skip](err); ok {
			r.Skipped = skip.Error()
		}
		r.Rows, _ = object.Int(tag.Rows)
		r.Columns, _ = object.Int(tag.Columns)
		if pixels, err := object.Summarize(*frame); err == nil {
			r.Pixels = &pixels
		} else if !errors.Is(err, dicomio.ErrNoPixels) {
			return about(args[0], err)
		}
		return out.print(cmd, r, r.table())
	})
	return cmd
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (r inspection) table() *table {
	t := newTable()
	t.add("patient_name", r.PatientName)
	t.add("patient_id", r.PatientID)
	t.add("sop_class_uid", r.SOPClassUID)
	t.add("sop_instance_uid", r.SOPInstanceUID)
	t.add("modality", r.Header.Modality)
	t.add("body_part", r.Header.BodyPartExamined)
	t.add("view_position", r.Header.ViewPosition)
	t.add("transfer_syntax", r.TransferSyntax)
	t.add("skipped", cmp.Or(r.Skipped, "no"))
	if r.TextError != "" {
		t.add("text_error", r.TextError)
	}
	if r.Pixels != nil {
		t.add("photometric", r.Photometric)
		t.add("rows", r.Rows)
		t.add("columns", r.Columns)
		t.add("frames", r.Frames)
		t.add("min", r.Pixels.Min)
		t.add("max", r.Pixels.Max)
		t.add("mean", fmt.Sprintf("%.4f", r.Pixels.Mean))
		t.add("sha256", r.Pixels.SHA256)
	}
	return t
}
