package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/features/cervigram"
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
