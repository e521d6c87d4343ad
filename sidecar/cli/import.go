package cli

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/intake"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE|FOLDER...",
		Short: "Add image files to the catalogue",
		Long: `Import indexes DICOM, PNG and JPEG files, so that they can be found and learnt
from. They are filed under the archive "imported", and get no reports. Importing
a file again changes nothing. In a folder, what is not for Akin is skipped.

A photograph without a header needs --cervigram. With that, NAME.json beside a
file is its marking. Reports, presentation states and segmentations that mark a
cervigram may be imported before or after it.`,
		Example: "  akin import teaching-files/\n  akin import --config akin.toml chest.dcm\n" +
			"  akin import --cervigram --taken-at acetic_acid photographs/",
		Args: cobra.MinimumNArgs(1),
	}
	out, claim := formatFlag(cmd), claimFlags(cmd)
	author := cmd.Flags().String("author", "", "the `name` of the markings' author, in place of the token's")
	return withClient(cmd, true, func(c *client, args []string) error {
		files, err := expand(args)
		if err != nil {
			return err
		}
		if claim.cervigram {
			files = slices.DeleteFunc(files, func(file input) bool { return filepath.Ext(file.path) == ".json" })
		}
		if claim.marking != "" && len(files) != 1 {
			return usagef("--marking goes with one file; with --cervigram, each may have its own NAME.json beside it")
		}
		results, failed := eachFile(cmd, "importing", files, func(path string) (imported, error) { return c.importFile(path, *claim, *author) })
		if len(results) == 0 {
			return failed
		}
		t := newTable("file", "effect", "sop_instance_uid", "code")
		for _, r := range results {
			t.add(r.File, r.Effect, r.SOPInstanceUID, r.Code)
		}
		return cmp.Or(out.print(cmd, results, t), failed)
	})
}

type imported struct {
	File string `json:"file"`
	api.Imported
}

func (c *client) importFile(path string, claim claim, author string) (imported, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return imported{}, err
	}
	beside := strings.TrimSuffix(path, filepath.Ext(path)) + ".json"
	if _, err := os.Stat(beside); err == nil && claim.cervigram {
		claim.marking = cmp.Or(claim.marking, beside)
	}
	query := url.Values{"name": {path}, "author": {author}}
	content, err := claim.upload(query, api.Parcel{Image: data})
	if err != nil {
		return imported{}, err
	}
	result, err := request[api.Imported](c, "POST /import", query, content)
	if p, ok := errors.AsType[*api.Problem](err); ok && (p.Type == api.SkippedProblem || p.Status == http.StatusUnsupportedMediaType) {
		err = passedOver{err}
	}
	return imported{path, result}, err
}
