package cli

import (
	"net/url"

	"github.com/spf13/cobra"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/api"
)

func markCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mark UID [--marking FILE] [--stage STAGE] [--delete ID]",
		Short: "Set or delete a cervigram's marking, or give its stage",
		Long: `Mark sets your marking of a catalogued cervigram, in place of your last; those of
other authors stay. Where the archive takes reports, it is written there as a
structured report that names its predecessor. A faulty marking changes nothing.
"akin regions --help" gives the form, and "akin show" the markings' IDs.`,
		Example: "  akin mark 1.2.840.113619.2.55.3 --marking lesion.json --author 'Osei^Ama' --stage acetic_acid\n" +
			"  akin mark 1.2.840.113619.2.55.3 --delete 12",
		Args: cobra.ExactArgs(1),
	}
	out, query := formatFlag(cmd), archiveFlag(cmd)
	path := cmd.Flags().String("marking", "", "the marking's `file`")
	author := cmd.Flags().String("author", "", "the author's `name`, in place of the token's")
	stage := cmd.Flags().String("stage", "", "saline, acetic_acid, green_filter, iodine or unknown")
	id := cmd.Flags().String("delete", "", "the `ID` of a marking to delete")
	cmd.MarkFlagsOneRequired("marking", "stage", "delete")
	cmd.MarkFlagsMutuallyExclusive("marking", "delete")
	return withClient(cmd, false, func(c *client, args []string) (err error) {
		if *path+*stage+*id == "" {
			return usagef("--marking, --stage or --delete must have a value")
		}
		var record api.Record
		image := " /instances/" + url.PathEscape(args[0])
		if err := new(cervigram.Stage).UnmarshalText([]byte(*stage)); err != nil {
			return exit{exitUsage, err}
		}
		if *id != "" {
			record, err = request[api.Record](c, "DELETE"+image+"/markings/"+url.PathEscape(*id), query, nil)
		}
		if err == nil && *path != "" {
			var m api.Outlines
			if m.Marking, err = readMarking(*path, args[0]); err == nil {
				record, err = request[api.Record](c, "POST"+image+"/markings", url.Values{"archive": query["archive"], "author": {*author}}, m)
			}
		}
		if err == nil && *stage != "" { // last, so that a faulty marking changes nothing
			record, err = request[api.Record](c, "PUT"+image+"/stage", query, api.Staging{Stage: *stage})
		}
		if err != nil {
			return err
		}
		return out.print(cmd, record, recordTable(record))
	})
}
