package cli

import (
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
)

// cervigramFlags are the flags by which a person says that a file is a cervigram, and what is known of it.
type cervigramFlags struct {
	isCervigram bool
	stage       string
	// marking is what [readMarking] takes, or "".
	marking string
	// frame is 0 if none is named.
	frame int
}

func addCervigramFlags(cmd *cobra.Command) *cervigramFlags {
	f := new(cervigramFlags)
	flags := cmd.Flags()
	flags.BoolVar(&f.isCervigram, "cervigram", false,
		"take a photograph for a cervigram, whatever its header and pixels suggest")
	flags.StringVar(&f.stage, "taken-at", "", "the cervigram's `stage`: saline, acetic_acid, green_filter or iodine")
	flags.StringVar(&f.marking, "marking", "", "the `file` of the cervigram's marking; see akin regions --help")
	addFrameFlag(cmd, &f.frame)
	return f
}

// addFrameFlag adds --frame, which is 0 unless it is given.
func addFrameFlag(cmd *cobra.Command, frame *int) {
	cmd.Flags().IntVar(frame, "frame", 0, "use the frame of a multi-frame cervigram that has this `number`, from 1")
}

// addToQuery sets the parameters that tell the API the kind, the stage and the frame of an uploaded image.
func (f cervigramFlags) addToQuery(query url.Values) {
	query.Set("taken_at", f.stage)
	if f.frame != 0 {
		query.Set("frame", strconv.Itoa(f.frame))
	}
	if f.isCervigram {
		query.Set("kind", string(record.Cervigram))
	}
}

// uploadContent returns what to send for the image in a parcel. For a file without --marking, that is its bytes.
// Otherwise it is the parcel, with any marking added.
func (f cervigramFlags) uploadContent(parcel api.Parcel) (any, error) {
	if f.marking == "" && parcel.UID != "" {
		return parcel, nil
	}
	if f.marking == "" {
		return parcel.Image, nil
	}
	marking, err := readMarking(f.marking, parcel.UID, f.frame)
	if err != nil {
		return nil, err
	}
	parcel.Marking, err = json.Marshal(marking)
	return parcel, err
}
