package cli

import (
	"archive/tar"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/api"
)

// This file reads an export to its end, and checks that it is whole. A broken connection is not enough to go by, since
// a proxy may end the answer in good order when Akin has broken it off.

var errNoLastRow = errors.New("it ends before its last row")

// checkTable counts the rows of a table, and returns an error unless the last is marked as such.
func checkTable(stream io.Reader, format string) (api.CohortSummary, error) {
	var summary api.CohortSummary
	next := nextJSONRow(stream)
	if format == "csv" {
		table := csv.NewReader(stream)
		if _, err := table.Read(); err != nil {
			return summary, fmt.Errorf("its headings: %w", err)
		}
		next = nextCSVRow(table)
	}

	// An empty cohort has no row to mark.
	isWhole := true
	for {
		isLast, err := next()
		switch {
		case errors.Is(err, io.EOF) && isWhole:
			return summary, nil
		case errors.Is(err, io.EOF):
			return summary, errNoLastRow
		case err != nil:
			return summary, err
		}
		summary.Images++
		isWhole = isLast
	}
}

// rowReader reads one row of a table, and tells whether it is marked as the last.
type rowReader func() (isLast bool, err error)

func nextJSONRow(stream io.Reader) rowReader {
	lines := json.NewDecoder(stream)
	return func() (bool, error) {
		var row api.CohortRow
		err := lines.Decode(&row)
		return row.LastRow, err
	}
}

func nextCSVRow(table *csv.Reader) rowReader {
	return func() (bool, error) {
		cells, err := table.Read()
		if err != nil {
			return false, err
		}
		// The last column is last_row.
		return cells[len(cells)-1] == "true", nil
	}
}

// readTar calls visit for each file of an export, and returns the summary with which it ends.
func readTar(stream io.Reader, visit func(name string, content io.Reader) error) (api.CohortSummary, error) {
	var summary *api.CohortSummary
	files := tar.NewReader(stream)
	for {
		header, err := files.Next()
		switch {
		case errors.Is(err, io.EOF) && summary != nil:
			return *summary, nil
		case errors.Is(err, io.EOF):
			return api.CohortSummary{}, fmt.Errorf("it ends before %s", api.CohortSummaryFile)
		case err != nil:
			return api.CohortSummary{}, err
		}

		var content io.Reader = files
		if header.Name == api.CohortSummaryFile {
			var seen bytes.Buffer
			if err := json.NewDecoder(io.TeeReader(files, &seen)).Decode(&summary); err != nil {
				return api.CohortSummary{}, err
			}
			content = io.MultiReader(&seen, files)
		}
		if err := visit(header.Name, content); err != nil {
			return api.CohortSummary{}, err
		}
	}
}

// unpack writes one file of an export below a folder.
func unpack(folder, name string, content io.Reader) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the server sent the file %q, which is outside the folder", name)
	}
	file, err := createPrivateFile(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(file, content)
	return errors.Join(copyErr, file.Close())
}

// createPrivateFile creates a file that only its owner can read, with the folders above it.
func createPrivateFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}
