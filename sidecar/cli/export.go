package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

// exportFlags say what an export holds, and where it goes.
type exportFlags struct {
	output, format                              string
	images, markings, onePerPatient, identified bool
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a cohort under pseudonyms, as a table and perhaps with its pictures",
		Long: `Export writes every image that passes the filters as a row of CSV or JSON lines.
IDs and UIDs are pseudonyms, and each patient's dates are shifted by one number
of days. No name, accession number or free text is written.

With --images it adds the working copies. Text that is burned into the pixels,
such as a name or a date, stays in them. With --markings it also adds the newest
confirmed marking of each cervigram.

The output gets its name only once it is whole. If some working copies are
damaged, their rows have no file, and the exit code is 3.`,
		Example: "  akin export --shows 'chest frontal' --one-per-patient --output chests.csv\n" +
			"  akin export --shows knee --from 2024-01-01 --images --output knees.tar\n" +
			"  akin export --shows knee --images --output knees\n" +
			"  akin export --kind cervigram --markings --output atlas",
		Args: cobra.NoArgs,
	}
	query := addFilterFlags(cmd)
	addQueryFlag(cmd, query, "with_findings", "also write the findings with these `names`, such as grade,side")
	addCervigramFilterFlags(cmd, query)
	var f exportFlags
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "a new `file`; with --images, a new .tar file or folder")
	flags.StringVar(&f.format, "format", "", "`csv` or jsonl; csv unless the output's name ends in .jsonl")
	flags.BoolVar(&f.images, "images", false, "add the working copies, as PNG files")
	flags.BoolVar(&f.markings, "markings", false, "as --images, and add the markings as JSON, as masks and as COCO")
	flags.BoolVar(&f.onePerPatient, "one-per-patient", false, "only one image of each patient, from the latest study")
	flags.BoolVar(&f.identified, "identified", false, "write real IDs, UIDs, dates and names; needs the grant names")
	addQueryFlag(cmd, query, "kind", "only this `kind` of image: radiograph or cervigram")

	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		return f.export(cmd, c, query)
	})
}

// export asks for the cohort that a query selects, and saves it.
func (f *exportFlags) export(cmd *cobra.Command, c *client, query url.Values) error {
	if err := f.complete(); err != nil {
		return err
	}
	if err := checkArchiveNames(c, query); err != nil {
		return err
	}
	if err := c.refreshOutdated(); err != nil {
		return err
	}
	if err := c.fillFromRecords(); err != nil {
		return err
	}
	query.Set("format", f.format)
	query.Set("images", strconv.FormatBool(f.images))
	query.Set("markings", strconv.FormatBool(f.markings))
	query.Set("one_per_patient", strconv.FormatBool(f.onePerPatient))
	query.Set("identified", strconv.FormatBool(f.identified))
	stream, err := c.open("GET /export", query, nil)
	if err != nil {
		return err
	}
	defer stream.Close()

	summary, err := f.save(stream, cmd.OutOrStdout())
	if err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	f.explain(cmd, summary)
	if summary.MissingCopies > 0 {
		const format = "%d of the working copies are damaged, and their rows have no file; see `akin failures list`"
		return partialErrorf(format, summary.MissingCopies)
	}
	return nil
}

// complete checks the flags, and chooses the format if none was given.
func (f *exportFlags) complete() error {
	f.images = f.images || f.markings
	extension := strings.ToLower(filepath.Ext(f.output))
	if f.format == "" {
		f.format = "csv"
		if extension == ".jsonl" {
			f.format = "jsonl"
		}
	}
	switch {
	case f.format != "csv" && f.format != "jsonl":
		return usageErrorf("--format is %q; it must be csv or jsonl", f.format)
	case f.images && f.output == "":
		return usageErrorf("--images needs --output, with a .tar file or a folder")
	case extension == ".zip" || extension == ".gz" || extension == ".tgz":
		return usageErrorf("Akin writes no %s files; name a table, a .tar file or a folder", extension)
	case f.images && (extension == ".csv" || extension == ".jsonl"):
		return usageErrorf("with --images, the output is a .tar file or a folder, which holds the table too")
	case !f.images && extension == ".tar":
		return usageErrorf("a .tar file is for the working copies; add --images")
	case f.output == "":
		return nil
	}

	f.output = filepath.Clean(f.output)
	if _, err := os.Stat(filepath.Dir(f.output)); err != nil {
		return fmt.Errorf("the folder for the output: %w", err)
	}
	_, err := os.Lstat(f.output)
	if err == nil {
		return fmt.Errorf("%s exists already; name a new file or folder", f.output)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// save writes an export to its output. Until it is whole, it is in a folder beside that, whose name says so.
func (f *exportFlags) save(stream io.Reader, stdout io.Writer) (api.CohortSummary, error) {
	if f.output == "" {
		return checkTable(io.TeeReader(stream, stdout), f.format)
	}
	work, err := os.MkdirTemp(filepath.Dir(f.output), filepath.Base(f.output)+".incomplete-")
	if err != nil {
		return api.CohortSummary{}, err
	}
	defer os.RemoveAll(work)

	path := filepath.Join(work, "incomplete")
	var summary api.CohortSummary
	isFolder := f.images && !strings.EqualFold(filepath.Ext(f.output), ".tar")
	if isFolder {
		summary, err = readTar(stream, func(name string, content io.Reader) error { return unpack(path, name, content) })
	} else {
		summary, err = f.saveFile(stream, path)
	}
	if err != nil {
		return summary, err
	}
	return summary, os.Rename(path, f.output)
}

// saveFile writes a table or a tar file as it comes, and checks it on the way.
func (f *exportFlags) saveFile(stream io.Reader, path string) (summary api.CohortSummary, err error) {
	file, err := createPrivateFile(path)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	saved := io.TeeReader(stream, file)
	if f.images {
		summary, err = readTar(saved, func(string, io.Reader) error { return nil })
	} else {
		summary, err = checkTable(saved, f.format)
	}
	if err != nil {
		return summary, err
	}
	return summary, file.Sync()
}

// explain says what the export holds.
func (f *exportFlags) explain(cmd *cobra.Command, summary api.CohortSummary) {
	notef(cmd, "Images exported: %d.", summary.Images)
	if f.identified {
		notef(cmd, "The export has real names, IDs, UIDs and dates.")
	} else {
		notef(cmd, "IDs and UIDs are pseudonyms, dates are shifted for each patient, and the age 90 means 90 or older.")
	}
	if f.images {
		notef(cmd, "%s", api.BurnedInNotice)
	} else {
		notef(cmd, "It has no pictures. With --images, text that is burned into the pixels would stay in them.")
	}
}
