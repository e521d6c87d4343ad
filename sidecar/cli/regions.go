package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/features/cervigram"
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
		Example: "  akin regions --marking lesion.json cervix.jpg\n" +
			"  akin regions --marking report.dcm --format json cervix.dcm",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	markingFlag := cmd.Flags().String("marking", "", "the marking's `file`, or the JSON itself")
	_ = cmd.MarkFlagRequired("marking")
	var frame int
	addFrameFlag(cmd, &frame)
	return withBody(cmd, func(args []string) error {
		img, err := loadCervigram(args[0], frame)
		if err != nil {
			return err
		}
		marking, err := readMarking(*markingFlag, img.SOPInstanceUID, frame)
		if err != nil {
			return err
		}
		layout, err := cervigram.Locate(marking, img.Size())
		if err != nil {
			return err
		}
		// The JSON has a field that says this.
		if layout.Estimated && out.format != formatJSON {
			notef(cmd, "The marking has no outline of the cervix, so its radius is estimated.")
		}
		return out.print(layout, regionsTable(layout.Regions))
	})
}

func regionsTable(regions []cervigram.Position) *table {
	t := newTable("region", "type", "clock", "quadrants", "angle_range", "radius_range", "angle", "radius", "extent")
	for n, region := range regions {
		clock := fmt.Sprint(region.Clock)
		if region.Circumferential {
			clock = "ring"
		}
		// The quadrants are separated by spaces, as in "1 2".
		quadrants := strings.Trim(fmt.Sprint(region.Quadrants), "[]")
		location := region.Location
		t.add(n+1, string(region.Type), clock, quadrants,
			location.AngleRange, location.RadiusRange, location.Angle, location.Radius, location.Extent)
	}
	return t
}
