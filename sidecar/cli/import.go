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
		Long: `Import indexes DICOM, JPEG, PNG, TIFF, BMP and WebP files, so that they can be
found and learnt from. They are filed under the archive "imported", and get no
reports. Importing a file again changes nothing. In a folder, what is not for
Akin is skipped.

With --table it imports the files that a CSV table lists, from the table's folder
or from the one that you name. Beside file, the table may have the columns
patient, visit, date, stage and marking. Every further column is a finding.

A photograph without a header needs --cervigram. With that, NAME.json beside a
file is its marking. Reports, presentation states and segmentations that mark a
cervigram may be imported before or after it.`,
		Example: "  akin import teaching-files/\n" +
			"  akin import --config akin.toml chest.dcm\n" +
			"  akin import --cervigram --taken-at acetic_acid photographs/\n" +
			"  akin import --table atlas.csv photographs/",
	}
	out := addFormatFlag(cmd)
	stated := addCervigramFlags(cmd)
	author := cmd.Flags().String("author", "", "the `name` of the markings' author, in place of the token's")

	tablePath := cmd.Flags().String("table", "", "a CSV `file` that lists the files, with their patients and findings")
	cmd.MarkFlagsMutuallyExclusive("table", "marking")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *tablePath != "" {
			return cobra.MaximumNArgs(1)(cmd, args)
		}
		return cobra.MinimumNArgs(1)(cmd, args)
	}

	return withClient(cmd, createIfAbsent, func(c *client, args []string) error {
		if *tablePath != "" {
			job := &tableImport{cmd: cmd, client: c, stated: *stated, author: *author}
			results, err := job.run(*tablePath, args)
			return printImported(out, results, err)
		}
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
		importOne := func(path string) (importedFile, error) {
			return importFile(c, path, *stated, url.Values{"author": {*author}})
		}
		results, filesErr := processFiles(cmd, "importing", files, importOne)
		return printImported(out, results, filesErr)
	})
}

// printImported prints the results of an import, if it has any, and returns the error with which it ended.
func printImported(out *printer, results []importedFile, importErr error) error {
	if len(results) == 0 {
		return importErr
	}
	t := newTable("file", "effect", "sop_instance_uid", "code")
	for _, result := range results {
		t.add(result.File, result.Effect, result.SOPInstanceUID, result.Code)
	}
	if err := out.print(results, t); err != nil {
		return err
	}
	return importErr
}

// importedFile is the result for one file.
type importedFile struct {
	File string `json:"file"`
	api.Imported
}

// importFile uploads one file, with its marking if it has one. It adds to the query what the flags say.
func importFile(c *client, path string, stated cervigramFlags, query url.Values) (importedFile, error) {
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
	query.Set("name", path)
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
