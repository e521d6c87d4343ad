package api

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"time"

	"example.com/akin/sidecar/record"
)

const mediaTar = "application/x-tar"

// CohortSummaryFile is the last file in a cohort's tar file. One that lacks it was cut short.
const CohortSummaryFile = "summary.json"

// CohortSummary is the content of [CohortSummaryFile].
type CohortSummary struct {
	Images int `json:"images"`
	// MissingCopies counts the rows that have no file, because the image's working copy is damaged.
	MissingCopies int    `json:"missing_copies"`
	Identified    bool   `json:"identified"`
	Notice        string `json:"notice"`
}

// writeTar writes the working copies, then the table, and then the summary.
// The table waits in a file meanwhile, since an entry of a tar file begins with its size.
func (e *export) writeTar(ctx context.Context, w io.Writer) error {
	tableFile, discard, err := createScratchFile(e.Config.Data)
	if err != nil {
		return err
	}
	defer discard()

	files := tar.NewWriter(w)
	table := e.newTable(tableFile)
	var markings *markingsExport
	if e.in.Markings {
		markings, err = newMarkingsExport(files, e.Config.Data)
		if err != nil {
			return err
		}
		defer markings.discard()
	}
	summary := CohortSummary{Identified: e.in.Identified, Notice: BurnedInNotice}
	err = e.eachRow(ctx, func(i *record.Instance, row *CohortRow) error {
		png, err := e.Catalogue.Thumbnail(ctx, i, math.MaxInt)
		switch {
		case errors.Is(err, record.ErrDamaged):
			summary.MissingCopies++
		case err != nil:
			return err
		default:
			row.File = path.Join("images", row.Archive, row.SOPInstanceUID+".png")
			if err := addBytesToTar(files, row.File, png); err != nil {
				return err
			}
		}
		if markings != nil && row.File != "" {
			if err := markings.add(row); err != nil {
				return err
			}
		}
		summary.Images++
		return table.add(row)
	})
	if err != nil {
		return err
	}
	if err := table.end(); err != nil {
		return err
	}

	if markings != nil {
		if err := markings.end(); err != nil {
			return err
		}
	}
	if err := addScratchFilesToTar(files, "cohort."+e.in.Format, tableFile); err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return err
	}
	if err := addBytesToTar(files, CohortSummaryFile, encoded); err != nil {
		return err
	}
	return files.Close()
}

func addBytesToTar(files *tar.Writer, name string, content []byte) error {
	return addToTar(files, name, int64(len(content)), bytes.NewReader(content))
}

// addScratchFilesToTar adds one file, which has all that has been written to some scratch files, in their order.
func addScratchFilesToTar(files *tar.Writer, name string, scratchFiles ...*os.File) error {
	var total int64
	var parts []io.Reader
	for _, file := range scratchFiles {
		size, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		total += size
		parts = append(parts, io.NewSectionReader(file, 0, size))
	}
	return addToTar(files, name, total, io.MultiReader(parts...))
}

// addToTar adds a file that bears the time of the export, since that of a working copy would give away a date.
func addToTar(files *tar.Writer, name string, size int64, content io.Reader) error {
	header := &tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: time.Now().Truncate(time.Second)}
	if err := files.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(files, content)
	return err
}

// createScratchFile returns a new file in a folder, and the function that discards it.
func createScratchFile(folder string) (file *os.File, discard func(), err error) {
	// The node of a cluster may not have needed its data folder yet.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, nil, err
	}
	file, err = os.CreateTemp(folder, ".cohort-")
	if err != nil {
		return nil, nil, err
	}
	// An open file that has no name is gone even after a kill. Windows can only remove it once it is closed.
	_ = os.Remove(file.Name())
	discard = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	return file, discard, nil
}
