package cli

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

// markingExtension ends the name of the file that holds the marking of the photograph beside it.
const markingExtension = ".json"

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
		Example: "  akin import teaching-files/\n" +
			"  akin import --config akin.toml chest.dcm\n" +
			"  akin import --cervigram --taken-at acetic_acid photographs/",
		Args: cobra.MinimumNArgs(1),
	}
	out := addFormatFlag(cmd)
	stated := addCervigramFlags(cmd)
	author := cmd.Flags().String("author", "", "the `name` of the markings' author, in place of the token's")

	return withClient(cmd, createIfAbsent, func(c *client, args []string) error {
		files, err := listFiles(args)
		if err != nil {
			return err
		}
		if stated.isCervigram {
			// A marking is sent along with its photograph, and not as a file of its own.
			files = slices.DeleteFunc(files, isMarkingFile)
		}
		if stated.marking != "" && len(files) != 1 {
			return usageErrorf("--marking goes with one file; with --cervigram, each may have its own NAME.json beside it")
		}
		importOne := func(path string) (importedFile, error) { return importFile(c, path, *stated, *author) }
		results, filesErr := processFiles(cmd, "importing", files, importOne)
		if len(results) == 0 {
			return filesErr
		}
		t := newTable("file", "effect", "sop_instance_uid", "code")
		for _, result := range results {
			t.add(result.File, result.Effect, result.SOPInstanceUID, result.Code)
		}
		if err := out.print(results, t); err != nil {
			return err
		}
		return filesErr
	})
}

// importedFile is the result for one file.
type importedFile struct {
	File string `json:"file"`
	api.Imported
}

// importFile uploads one file, with its marking if it has one.
func importFile(c *client, path string, stated cervigramFlags, author string) (importedFile, error) {
	data, err := intake.ReadFile(path)
	if err != nil {
		return importedFile{}, err
	}
	if stated.isCervigram && stated.marking == "" {
		stated.marking = markingBeside(path)
	}
	content, err := stated.uploadContent(api.Parcel{Image: data})
	if err != nil {
		return importedFile{}, err
	}
	query := url.Values{"name": {path}, "author": {author}}
	stated.addToQuery(query)
	imported, err := request[api.Imported](c, "POST /import", query, content)
	if refusedAsNotForAkin(err) {
		return importedFile{}, notForAkin{err}
	}
	return importedFile{File: path, Imported: imported}, err
}

func isMarkingFile(file inputFile) bool { return filepath.Ext(file.path) == markingExtension }

// markingBeside returns the path of the marking that lies beside a photograph, or "" if there is none.
func markingBeside(photograph string) string {
	path := strings.TrimSuffix(photograph, filepath.Ext(photograph)) + markingExtension
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// refusedAsNotForAkin tells that the API has no use for an uploaded object, or does not know its format.
func refusedAsNotForAkin(err error) bool {
	problem, isProblem := errors.AsType[*api.Problem](err)
	if !isProblem {
		return false
	}
	return problem.Type == api.SkippedProblem || problem.Status == http.StatusUnsupportedMediaType
}
