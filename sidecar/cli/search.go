package cli

import (
	"net/url"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

func searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search FILE|UID",
		Short: "Find similar cases",
		Long: `Search lists the catalogued images that look like a DICOM or picture file, or
like the image with a SOP Instance UID, nearest first. It leaves out the query's
own patient, and does not store the file. With --box it compares only that part
of a radiograph, and lists the corresponding place in each case.

A cervigram is searched by its marked region, by all its regions if it has more,
and by its overall look if it has none. --words needs no image.`,
		Example: "  akin search chest.dcm\n" +
			"  akin search -k 5 --code '*-*-5' --from 2024-01-01 1.2.840.113619.2.55.3\n" +
			"  akin search --box 820,1100,900,420 knee.dcm\n" +
			"  akin search knee.dcm --like grade\n" +
			"  akin search cervix.jpg --marking lesion.json --weights location=2,colour=1\n" +
			`  akin search --words "acetowhite at 2 o'clock" --histology CIN2,CIN3`,
		Args: cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addFilterFlags(cmd)
	addQueryFlag(cmd, query, "box", "compare only this part of a radiograph: `X,Y,WIDTH,HEIGHT` in its pixels")
	addRelevanceFlags(cmd, query)
	addLesionFlags(cmd, query)
	stated := addCervigramFlags(cmd)
	flags := cmd.Flags()
	k := flags.IntP("results", "k", 10, "how many results")
	ownPatient := flags.Bool("own-patient", false, "let the query's own patient be among the results")
	onePerPatient := flags.Bool("one-per-patient", false, "only the nearest image of each patient")
	acrossStages := flags.Bool("across-stages", false, "compare colour even with cervigrams of another stage")
	proposals := flags.Bool("proposals", false, "also search the markings that no person has confirmed")
	markingID := flags.String("marking-id", "", "search by the stored marking with this `ID`")
	words := flags.String("words", "", "describe a lesion in `words`, such as \"right upper quadrant\"")
	cmd.MarkFlagsMutuallyExclusive("marking", "marking-id", "words")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) (err error) {
		hasImage := len(args) == 1
		hasWords := *words != ""
		if hasImage == hasWords {
			return usageErrorf("give a file or a UID, or else --words")
		}
		if err := checkArchiveNames(c, query); err != nil {
			return err
		}
		query.Set("k", strconv.Itoa(*k))
		query.Set("own_patient", strconv.FormatBool(*ownPatient))
		query.Set("one_per_patient", strconv.FormatBool(*onePerPatient))
		query.Set("across_stages", strconv.FormatBool(*acrossStages))
		query.Set("proposals", strconv.FormatBool(*proposals))

		var found api.Results
		if hasWords {
			stated.addToQuery(query)
			found, err = request[api.Results](c, "POST /search", query, api.Parcel{Words: *words})
		} else {
			found, err = searchByImage(c, args[0], *markingID, *stated, query)
		}
		if err != nil {
			return err
		}
		return printResults(out, found)
	})
}

// addRelevanceFlags adds the flags that say what matters in a search for radiographs.
func addRelevanceFlags(cmd *cobra.Command, query url.Values) {
	addQueryFlag(cmd, query, "like", "rank radiographs by what predicts the finding with this `name`")
	addQueryFlag(cmd, query, "more", "find more like the radiographs with these `UIDs`, separated by commas")
	addQueryFlag(cmd, query, "less", "find fewer like the radiographs with these `UIDs`")
}

// addLesionFlags adds the flags that say how to compare cervigrams, and which of them.
func addLesionFlags(cmd *cobra.Command, query url.Values) {
	add := func(name, usage string) { addQueryFlag(cmd, query, name, usage) }
	add("by", "search a cervigram by `region`, case or look")
	add("region", "search by the region with this `number`, from 1")
	add("weights", "the `weights` of location, colour, texture and size, such as location=2,size=1")
	add("method", "compare locations by this `method`: default, paper, angle-histogram or r-histogram")
	add("type", "only regions of these `types`, such as acetowhite")
	add("stage", "only cervigrams of these `stages`, such as acetic_acid")
	addCervigramFilterFlags(cmd, query)
}

// searchByImage searches by a file, or by a stored image.
func searchByImage(
	c *client, fileOrUID, markingID string, stated cervigramFlags, query url.Values,
) (api.Results, error) {
	parcel, err := readFileOrUID(fileOrUID)
	if err != nil {
		return api.Results{}, err
	}
	isStored := parcel.UID != ""
	if markingID != "" && !isStored {
		return api.Results{}, usageErrorf("--marking-id goes with a UID, not a file")
	}

	if markingID != "" && stated != (cervigramFlags{}) {
		return api.Results{}, usageErrorf("--marking-id goes with neither --cervigram nor --taken-at, nor with --frame")
	}

	var route string
	var content any
	if isStored && stated == (cervigramFlags{}) {
		// The server has all that it needs, so there is nothing to upload.
		route = "GET " + instancePath(parcel.UID) + "/similar"
		query.Set("marking", markingID)
	} else {
		route = "POST /search"
		stated.addToQuery(query)
		content, err = stated.uploadContent(parcel)
		if err != nil {
			return api.Results{}, err
		}
	}
	found, err := request[api.Results](c, route, query, content)
	if err != nil {
		return api.Results{}, fileError(fileOrUID, err)
	}
	return found, nil
}

// readFileOrUID returns a parcel with the content of a file. If there is no such file, and the argument has the form
// of a UID, the parcel names the stored image with that UID instead.
func readFileOrUID(arg string) (api.Parcel, error) {
	data, err := intake.ReadFile(arg)
	if os.IsNotExist(err) && dicomio.LooksLikeUID(arg) {
		return api.Parcel{UID: arg}, nil
	}
	if err != nil {
		return api.Parcel{}, fileError(arg, err)
	}
	return api.Parcel{Image: data}, nil
}
