package cli

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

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
a file again changes nothing. In a folder, what is not for Akin is skipped.`,
		Example: "  akin import teaching-files/\n  akin import --config akin.toml chest.dcm",
		Args:    cobra.MinimumNArgs(1),
	}
	out := formatFlag(cmd)
	return withClient(cmd, true, func(c *client, args []string) error {
		files, err := expand(args)
		if err != nil {
			return err
		}
		results, failed := eachFile(cmd, "importing", files, c.importFile)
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

func (c *client) importFile(path string) (imported, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return imported{}, err
	}
	result, err := request[api.Imported](c, "POST /import", url.Values{"name": {path}}, data)
	if p, ok := errors.AsType[*api.Problem](err); ok && (p.Type == api.SkippedProblem || p.Status == http.StatusUnsupportedMediaType) {
		err = passedOver{err}
	}
	return imported{path, result}, err
}
