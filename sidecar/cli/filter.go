package cli

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
)

// queryFlags adds string flags that become the query parameters of the same names.
func queryFlags(cmd *cobra.Command, query url.Values, names ...string) {
	for _, name := range names {
		query[name] = []string{""}
		cmd.Flags().StringVar(&query[name][0], name, "", map[string]string{
			"code":     "only codes with this IRMA `prefix`, such as 1121-12 or '*-*-5'",
			"modality": "only these `modalities`, such as CR,DX",
			"from":     "only studies from this `date`, YYYY-MM-DD",
			"to":       "only studies up to this `date`",
			"archive":  "only the archive with this `name`",
		}[name])
	}
}

// filterFlags adds the flags that narrow a list or a search.
func filterFlags(cmd *cobra.Command) url.Values {
	query := url.Values{}
	queryFlags(cmd, query, "code", "modality", "from", "to", "archive")
	return query
}

// checkArchives refuses a filter's misspelt archive, which the API takes for one without images.
func (c *client) checkArchives(filters url.Values) error {
	if filters.Get("archive") == "" {
		return nil
	}
	status, err := request[api.Status](c, "GET /status", nil, nil)
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(filters.Get("archive"), ",") {
		if name != config.Imported && !slices.ContainsFunc(status.Archives, func(a api.ArchiveStatus) bool { return a.Name == name }) {
			return fmt.Errorf("there is no archive named %q; `akin status` lists them", name)
		}
	}
	return nil
}

// archiveFlag adds --archive alone.
func archiveFlag(cmd *cobra.Command) url.Values {
	query := url.Values{}
	queryFlags(cmd, query, "archive")
	return query
}
