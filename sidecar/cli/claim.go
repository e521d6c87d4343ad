package cli

import (
	"encoding/json"
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/intake"
)

// claim is the flags by which a person says that a file is a cervigram.
type claim struct {
	cervigram      bool
	stage, marking string
}

func claimFlags(cmd *cobra.Command) *claim {
	c := new(claim)
	cmd.Flags().BoolVar(&c.cervigram, "cervigram", false, "take a photograph for a cervigram, whatever its header and pixels suggest")
	cmd.Flags().StringVar(&c.stage, "taken-at", "", "the cervigram's `stage`: saline, acetic_acid, green_filter or iodine")
	cmd.Flags().StringVar(&c.marking, "marking", "", "the `file` of the cervigram's marking; see akin regions --help")
	return c
}

// upload puts the claim in a query, and returns the content to send: a file alone, or a parcel with its marking.
func (c claim) upload(query url.Values, parcel api.Parcel) (any, error) {
	if query.Set("taken_at", c.stage); c.cervigram {
		query.Set("kind", intake.Cervigram)
	}
	if c.marking == "" {
		return parcel.Image, nil
	}
	m, err := readMarking(c.marking, parcel.UID)
	if err == nil {
		parcel.Marking, err = json.Marshal(m)
	}
	return parcel, err
}
