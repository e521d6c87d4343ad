package cli

import (
	"cmp"
	"net/url"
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
own patient, and does not store the file.

A cervigram is searched by its marked region, by all its regions if it has more,
and by its overall look if it has none. --words needs no image.`,
		Example: "  akin search chest.dcm\n  akin search -k 5 --code '*-*-5' --from 2024-01-01 1.2.840.113619.2.55.3\n" +
			"  akin search cervix.jpg --marking lesion.json --weights location=2,colour=1\n" +
			`  akin search --words "acetowhite at 2 o'clock" --histology CIN2,CIN3`,
		Args: cobra.MaximumNArgs(1),
	}
	out, query := formatFlag(cmd), filterFlags(cmd)
	k := cmd.Flags().IntP("results", "k", 10, "how many results")
	switches := map[string]*bool{
		"own_patient":   cmd.Flags().Bool("own-patient", false, "let the query's own patient be among the results"),
		"across_stages": cmd.Flags().Bool("across-stages", false, "compare colour even with cervigrams of another stage"),
		"proposals":     cmd.Flags().Bool("proposals", false, "also search the markings that no person has confirmed"),
	}
	claim, id := claimFlags(cmd), cmd.Flags().String("marking-id", "", "search by the stored marking with this `ID`")
	words := cmd.Flags().String("words", "", "describe a lesion in `words`, such as \"right upper quadrant\"")
	cmd.MarkFlagsMutuallyExclusive("marking", "marking-id", "words")
	lesionFlags(cmd, query)
	return withClient(cmd, false, func(c *client, args []string) (err error) {
		if (len(args) == 0) == (*words == "") {
			return usagef("give a file or a UID, or else --words")
		}
		if err := c.checkArchives(query); err != nil {
			return err
		}
		query.Set("k", strconv.Itoa(*k))
		for name, on := range switches {
			query.Set(name, strconv.FormatBool(*on))
		}
		var found api.Results
		if *words != "" {
			found, err = request[api.Results](c, "POST /search", query, api.Parcel{Words: *words})
		} else {
			found, err = c.search(args[0], *id, claim, query)
		}
		if err != nil {
			return err
		}
		return out.print(cmd, found, resultTable(found))
	})
}

func lesionFlags(cmd *cobra.Command, query url.Values) {
	for name, usage := range map[string]string{
		"by":        "search a cervigram by `region`, case or look",
		"region":    "search by the region with this `number`, from 1",
		"weights":   "the `weights` of location, colour, texture and size, such as location=2,size=1",
		"method":    "compare locations by this `method`: default, paper, angle-histogram or r-histogram",
		"type":      "only regions of these `types`, such as acetowhite",
		"stage":     "only cervigrams of these `stages`, such as acetic_acid",
		"histology": "only cases with one of these `findings`, such as CIN2,CIN3",
		"hpv":       "only cases with this HPV `result`: negative, positive or a genotype",
		"swede":     "only cases with a Swede score in this `range`, such as 5-10",
	} {
		query[name] = []string{""}
		cmd.Flags().StringVar(&query[name][0], name, "", usage)
	}
}

// search searches by a file, or by the stored image with that UID.
func (c *client) search(name, markingID string, claim *claim, query url.Values) (found api.Results, err error) {
	var parcel api.Parcel
	if parcel.Image, err = intake.ReadFile(name); os.IsNotExist(err) && dicomio.ValidUID(name) {
		parcel.UID = name
	} else if err != nil {
		return found, about(name, err)
	} else if markingID != "" {
		return found, usagef("--marking-id goes with a UID, not a file")
	}
	var content any
	route := "POST /search"
	if parcel.UID != "" && claim.marking == "" {
		route = "GET /instances/" + name + "/similar"
		query.Set("marking", markingID)
	} else if content, err = claim.upload(query, parcel); err != nil {
		return found, err
	}
	if found, err = request[api.Results](c, route, query, content); err != nil {
		return found, about(name, err)
	}
	return found, nil
}

func resultTable(found api.Results) *table {
	if found.Query == nil {
		t := newTable("distance", "sop_instance_uid", "study_date", "code", "meaning", "source")
		for _, r := range found.Results {
			t.add(r.Distance, r.SOPInstanceUID, r.StudyDate, r.Code, r.Meaning, cmp.Or(r.Source, r.Archive))
		}
		return t
	}
	t, byCues := newTable("distance"), found.Query.By == "region" || found.Query.By == "case"
	if byCues {
		t.header = append(t.header, "location", "colour", "texture", "size")
	}
	t.header = append(t.header, "sop_instance_uid", "regions", "stage", "histology", "hpv", "swede_score", "source")
	for _, r := range found.Results {
		cells, f := []any{r.Distance}, r.Cervigram.Findings
		if byCues {
			cells = append(cells, r.Cues.Location, r.Cues.Colour, r.Cues.Texture, r.Cues.Size)
		}
		t.add(append(cells, r.SOPInstanceUID, marked(r.Cervigram.Markings...), r.Cervigram.Stage, f.Histology, f.HPV, swede(f), cmp.Or(r.Source, r.Archive))...)
	}
	return t
}
