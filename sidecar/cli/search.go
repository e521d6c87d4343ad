package cli

import (
	"cmp"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/intake"
)

func searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search FILE|UID",
		Short: "Find similar cases",
		Long: `Search lists the catalogued images that look like a DICOM, PNG or JPEG file, or
like the image with a SOP Instance UID, nearest first. It leaves out the query's
own patient, and does not store the file.`,
		Example: "  akin search chest.dcm\n  akin search -k 5 --code '*-*-5' --from 2024-01-01 1.2.840.113619.2.55.3",
		Args:    cobra.ExactArgs(1),
	}
	out, query := formatFlag(cmd), filterFlags(cmd)
	k := cmd.Flags().IntP("results", "k", 10, "how many results")
	own := cmd.Flags().Bool("own-patient", false, "let the query's own patient be among the results")
	return withClient(cmd, false, func(c *client, args []string) error {
		query.Set("k", strconv.Itoa(*k))
		query.Set("own_patient", strconv.FormatBool(*own))
		var found api.Results
		data, err := intake.ReadFile(args[0])
		if err == nil {
			found, err = request[api.Results](c, "POST /search", query, data)
		} else if os.IsNotExist(err) && dicomio.ValidUID(args[0]) {
			found, err = request[api.Results](c, "GET /instances/"+args[0]+"/similar", query, nil)
		}
		if err != nil {
			return about(args[0], err)
		}
		t := newTable("distance", "sop_instance_uid", "study_date", "code", "meaning", "source")
		for _, r := range found.Results {
			t.add(r.Distance, r.SOPInstanceUID, r.StudyDate, r.Code, r.Meaning, cmp.Or(r.Source, r.Archive))
		}
		return out.print(cmd, found, t)
	})
}
