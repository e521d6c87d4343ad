package cli

import (
	"maps"
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/api"
)

func markCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mark UID [--frame NUMBER] [--marking FILE] [--stage STAGE] [--delete ID]",
		Short: "Set or delete a cervigram's marking, give its stage, or choose its frame",
		Long: `Mark sets your marking of a catalogued cervigram, in place of your last; those of
other authors stay. Where the archive takes reports, it is written there as a
structured report that names its predecessor. A faulty marking changes nothing.
"akin regions --help" gives the form, and "akin show" the markings' IDs.

--frame first makes a multi-frame image show that frame, to everyone. Each frame
keeps its own markings, stage and reports.`,
		Example: "  akin mark 1.2.840.113619.2.55.3 --marking lesion.json --author 'Osei^Ama' --stage acetic_acid\n" +
			"  akin mark 1.2.840.113619.2.55.3 --delete 12",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	m := &markRequest{inArchive: addArchiveFlag(cmd)}
	cmd.Flags().StringVar(&m.marking, "marking", "", "the marking's `file`")
	cmd.Flags().StringVar(&m.author, "author", "", "the author's `name`, in place of the token's")
	cmd.Flags().StringVar(&m.stage, "stage", "", "saline, acetic_acid, green_filter, iodine or unknown")
	cmd.Flags().StringVar(&m.deleteID, "delete", "", "the `ID` of a marking to delete")
	addFrameFlag(cmd, &m.frame)
	cmd.MarkFlagsOneRequired("marking", "stage", "delete", "frame")
	cmd.MarkFlagsMutuallyExclusive("frame", "delete")
	cmd.MarkFlagsMutuallyExclusive("marking", "delete")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if err := m.check(); err != nil {
			return err
		}
		changed, err := m.apply(c, args[0])
		if err != nil {
			return err
		}
		return out.print(changed, recordTable(changed, out.format))
	})
}

// markRequest is what the flags of `akin mark` ask for. A zero field asks for no change.
type markRequest struct {
	inArchive url.Values
	marking   string
	author    string
	stage     string
	deleteID  string
	frame     int
}

// check finds what is wrong with the flags before anything is changed.
func (m *markRequest) check() error {
	if m.marking == "" && m.stage == "" && m.deleteID == "" && m.frame == 0 {
		return usageErrorf("--frame, --marking, --stage or --delete must have a value")
	}
	var stage cervigram.Stage
	if err := stage.UnmarshalText([]byte(m.stage)); err != nil {
		return asUsageError(err)
	}
	return nil
}

// apply makes the changes to the cervigram with a UID, and returns its record after the last of them.
func (m *markRequest) apply(c *client, uid string) (changed api.Record, err error) {
	if m.frame != 0 {
		changed, err = request[api.Record](c, "PUT "+instancePath(uid)+"/frame", m.inArchive, api.Framing{Frame: m.frame})
		if err != nil {
			return api.Record{}, err
		}
	}
	switch {
	case m.deleteID != "":
		changed, err = m.deleteMarking(c, uid)
	case m.marking != "":
		changed, err = m.setMarking(c, uid)
	}
	if err != nil {
		return api.Record{}, err
	}
	// The stage comes last, so that a faulty marking changes nothing.
	if m.stage != "" {
		return request[api.Record](c, "PUT "+instancePath(uid)+"/stage", m.inArchive, api.Staging{Stage: m.stage})
	}
	return changed, nil
}

func (m *markRequest) deleteMarking(c *client, uid string) (api.Record, error) {
	path := instancePath(uid) + "/markings/" + url.PathEscape(m.deleteID)
	return request[api.Record](c, "DELETE "+path, m.inArchive, nil)
}

func (m *markRequest) setMarking(c *client, uid string) (api.Record, error) {
	// A DICOM object may mark several frames, and only what it draws on the one that is shown counts.
	present, err := request[api.Record](c, "GET "+instancePath(uid), m.inArchive, nil)
	if err != nil {
		return api.Record{}, err
	}
	var frame int
	if present.Cervigram != nil {
		frame = present.Cervigram.Frame
	}
	marking, err := readMarking(m.marking, uid, frame)
	if err != nil {
		return api.Record{}, err
	}
	query := maps.Clone(m.inArchive)
	query.Set("author", m.author)
	return request[api.Record](c, "POST "+instancePath(uid)+"/markings", query, api.Outlines{Marking: marking})
}
