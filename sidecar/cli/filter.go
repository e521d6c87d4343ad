package cli

import (
	"net/url"

	"github.com/spf13/cobra"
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

// archiveFlag adds --archive alone.
func archiveFlag(cmd *cobra.Command) url.Values {
	query := url.Values{}
	queryFlags(cmd, query, "archive")
	return query
}
