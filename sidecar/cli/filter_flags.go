package cli

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

// addQueryFlag adds a flag whose value goes straight into a query, as the parameter of the same name.
// The flag has a hyphen where the parameter has an underscore.
func addQueryFlag(cmd *cobra.Command, query url.Values, name, usage string) {
	values := []string{""}
	query[name] = values
	cmd.Flags().StringVar(&values[0], strings.ReplaceAll(name, "_", "-"), "", usage)
}

// addArchiveFlag adds --archive, and returns the query that it fills in.
func addArchiveFlag(cmd *cobra.Command) url.Values {
	query := url.Values{}
	addQueryFlag(cmd, query, "archive", "only the archive with this `name`")
	return query
}

// addFilterFlags adds all the flags that narrow a list or a search, and returns the query that they fill in.
func addFilterFlags(cmd *cobra.Command) url.Values {
	query := addArchiveFlag(cmd)
	addQueryFlag(cmd, query, "patient", "only the patient with this `ID`")
	addQueryFlag(cmd, query, "name", "only patients whose name has words that start with these `words`")
	addQueryFlag(cmd, query, "study", "only the study with this `UID`")
	addQueryFlag(cmd, query, "age", "only patients of this age at the study, in `years`, such as 54, 40-60 or 65-")
	addQueryFlag(cmd, query, "min_confidence", "only tags with at least this `confidence`, from 0 to 1")
	addQueryFlag(cmd, query, "max_confidence", "only tags with at most this `confidence`")
	addQueryFlag(cmd, query, "code", "only codes with this IRMA `prefix`, such as 1121-12 or '*-*-5'")
	addQueryFlag(cmd, query, "shows", "only images whose tag says these `words`, such as chest or 'left knee lateral'")
	addQueryFlag(cmd, query, "collection", "only images in the collection with this `name`")
	addQueryFlag(cmd, query, "says", "only images whose radiologist's report mentions these `words`, and not as absent")
	addQueryFlag(cmd, query, "finding", "only images whose findings pass these `terms`, such as 'grade>=2,side=left'")
	addQueryFlag(cmd, query, "from", "only studies from this `date`, YYYY-MM-DD")
	addQueryFlag(cmd, query, "to", "only studies up to this `date`")
	addQueryFlag(cmd, query, "undated", "only studies that have no date")
	cmd.Flags().Lookup("undated").NoOptDefVal = "true"
	addQueryFlag(cmd, query, "flaw", "only radiographs with this `flaw`: empty_header, wrong_header or turned")
	addQueryFlag(cmd, query, "confusion", "only radiographs with this `error` of the header, as 'akin quality' names it")
	for _, attribute := range record.HeaderAttributes {
		addQueryFlag(cmd, query, attribute.Name, attribute.Help)
	}
	return query
}

// checkArchiveNames returns an error if --archive names an archive that does not exist.
// The API would treat a misspelt name as an archive without images, and answer with an empty list.
func checkArchiveNames(c *client, filter url.Values) error {
	names := filter.Get("archive")
	if names == "" {
		return nil
	}
	status, err := getStatus(c)
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(names, ",") {
		_, exists := findArchive(status, name)
		if !exists && name != config.Imported {
			return fmt.Errorf("there is no archive named %q; `akin status` lists them", name)
		}
	}
	return nil
}

// addCervigramFilterFlags adds the flags that narrow a search, a list or an export by a cervigram's own findings.
func addCervigramFilterFlags(cmd *cobra.Command, query url.Values) {
	add := func(name, usage string) { addQueryFlag(cmd, query, name, usage) }
	add("histology", "only cases with one of these `findings`, such as CIN2,CIN3, HSIL or CIN2+")
	add("hpv", "only cases with this HPV `result`: negative, positive, high-risk or a genotype")
	add("swede", "only cases with a Swede score in this `range`, such as 5-10 or >5")
}
