package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/colposcopy"
	"example.com/akin/sidecar/intake"
)

func regionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "regions --marking FILE IMAGE",
		Short: "Say where the regions of a cervigram lie",
		Long: `Regions gives the clock position, the quadrants and the location of each region
of a marking. Quadrants are numbered clockwise from 12 o'clock, so 1 is the
patient's left upper. The marking is JSON, in the image's pixels with y down:

  {"os": [389, 236], "axis_degrees": 0, "cervix": [[x, y], ...],
   "regions": [{"type": "acetowhite", "polygon": [[x, y], ...], "holes": [...]}]}

It may also be a structured report or presentation state that marks the os.`,
		Example: "  akin regions --marking lesion.json cervix.jpg\n  akin regions --marking report.dcm --format json cervix.dcm",
		Args:    cobra.ExactArgs(1),
	}
	out := formatFlag(cmd)
	path := cmd.Flags().String("marking", "", "the marking's `file`, or the JSON itself")
	_ = cmd.MarkFlagRequired("marking")
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		img, err := loadCervigram(args[0])
		if err != nil {
			return err
		}
		m, err := readMarking(*path, img.SOPInstanceUID)
		if err != nil {
			return err
		}
		layout, err := cervigram.Locate(m, img.Size())
		if err != nil {
			return err
		}
		if layout.Estimated && *out != "json" {
			note(cmd, "The marking has no outline of the cervix, so its radius is estimated.")
		}
		t := newTable("region", "type", "clock", "quadrants", "angle_range", "radius_range", "angle", "radius", "extent")
		for n, r := range layout.Regions {
			l := r.Location
			t.add(n+1, string(r.Type), clock(r), strings.Trim(fmt.Sprint(r.Quadrants), "[]"), l.AngleRange, l.RadiusRange, l.Angle, l.Radius, l.Extent)
		}
		return out.print(cmd, layout, t)
	})
	return cmd
}

func proposeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "propose IMAGE",
		Short: "Draft a marking of a cervigram",
		Long: `Propose prints a program's draft of the os, the cervix and the acetowhite regions,
as the JSON that --marking takes. Look it over and mend it before you use it.`,
		Example: "  akin propose cervix.jpg > draft.json",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		img, err := loadCervigram(args[0])
		if err != nil {
			return err
		}
		draft, err := colposcopy.Propose(img.Photograph, img.Size())
		if err != nil {
			return about(args[0], err)
		}
		note(cmd, "This is a proposal, not a diagnosis. No person has confirmed it.")
		return json.NewEncoder(cmd.OutOrStdout()).Encode(draft)
	})
	return cmd
}

func loadCervigram(path string) (img *intake.Image, err error) {
	data, err := intake.ReadFile(path)
	if err == nil {
		img, err = intake.Routing{}.FromUser(data, intake.IsCervigram)
	}
	if err != nil {
		return nil, about(path, err)
	}
	return img, nil
}

// readMarking reads JSON, a file of it, or what a DICOM object marks on the image with a UID, or for "" on its only one.
func readMarking(path, uid string) (m cervigram.Marking, err error) {
	if strings.HasPrefix(strings.TrimSpace(path), "{") {
		return cervigram.ParseMarking([]byte(path))
	}
	data, err := intake.ReadFile(path)
	if err == nil {
		m, err = parseMarking(data, uid)
	}
	if err != nil {
		return m, about(path, err)
	}
	return m, nil
}

func parseMarking(data []byte, uid string) (m cervigram.Marking, err error) {
	object, err := dicomio.Parse(data)
	if errors.Is(err, dicomio.ErrNotDICOM) {
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
			return cervigram.ParseMarking(data)
		}
	}
	if err != nil {
		return m, err
	}
	drawings, err := intake.Drawings(object, func(marked string) bool { return uid == "" || marked == uid })
	switch {
	case errors.Is(err, intake.ErrMarksNothing) || (err == nil && drawings[0].Marking == nil):
		return m, errors.New("it marks nothing on this image")
	case err != nil:
		return m, err
	case len(drawings) > 1:
		return m, errors.New("it marks several images")
	}
	return *drawings[0].Marking, nil
}

func clock(p cervigram.Position) string {
	if p.Circumferential {
		return "ring"
	}
	return fmt.Sprint(p.Clock)
}

// inWords lists regions as in "acetowhite at 2, blood around the os".
func inWords(regions ...cervigram.Position) string {
	var words []string
	for _, p := range regions {
		words = append(words, string(p.Type)+strings.Replace(" at "+clock(p), "at ring", "around the os", 1))
	}
	return strings.Join(words, ", ")
}
