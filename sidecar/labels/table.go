package labels

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxFileBytes holds some millions of rows.
	maxFileBytes = 256 << 20
	// maxTitleLines is how far down the header may stand. A spreadsheet's "sep=;" line counts as a title.
	maxTitleLines = 50
	// delimiters are tried in this order.
	delimiters = ",;\t| "
)

// record is the trimmed cells of one row: an image and its code, or a class number and its code.
type record struct {
	line                      int
	key, value, fold, patient string
	// header and cells have all the columns.
	header, cells []string
}

// layout says how the cells of a table are separated, and which is which. An absent column is -1.
type layout struct {
	delimiter                 rune
	header                    []string // Nil if the table has none.
	width                     int
	key, value, fold, patient int
}

// readTable reads the rows of a table whose header has one of the keys and one of the values as a column name,
// or which has no header and just these two columns. Of several names that are present, the first counts.
func readTable(path string, keys, values []string) ([]record, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseTable(text, keys, values)
}

func parseTable(text string, keys, values []string) ([]record, error) {
	l, skipped, err := findLayout(text, keys, values)
	if err != nil {
		return nil, err
	}
	// Empty lines in place of the title keep the line numbers true.
	body := strings.SplitAfterN(text, "\n", skipped+1)[skipped]
	reader := newReader(strings.Repeat("\n", skipped)+body, l.delimiter)
	var records []record
	for {
		cells, err := readCells(reader)
		switch {
		case errors.Is(err, io.EOF) && len(records) == 0:
			return nil, errors.New("there are no rows below the header")
		case errors.Is(err, io.EOF):
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("%w; a cell with a quote in it must be quoted, and the quote doubled", err)
		case len(cells) == 0 || slices.Equal(cells, l.header):
			continue
		}
		line, _ := reader.FieldPos(0)
		if len(cells) > l.width {
			return nil, fmt.Errorf("line %d: %d cells in a table of %d columns; a cell with %q in it must be quoted", line, len(cells), l.width, l.delimiter)
		}
		cell := func(column int) string {
			if column < 0 || column >= len(cells) {
				return ""
			}
			return cells[column]
		}
		records = append(records, record{line, cell(l.key), cell(l.value), cell(l.fold), cell(l.patient), l.header, cells})
	}
}

// readText returns a file as UTF-8 with Unix line ends.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err) // The caller names the file.
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("the file is larger than %d MiB", maxFileBytes>>20)
	}
	return decodeText(file)
}

func decodeText(file io.Reader) (string, error) {
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFileBytes), utf.BOMOverride(utf.UTF8.NewDecoder())))
	if err != nil {
		return "", err
	}
	if slices.Contains(data, 0) {
		return "", errors.New(`this is no text file; in a spreadsheet, save it as "CSV UTF-8"`)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// findLayout returns the table's layout, and the number of lines above its first one.
func findLayout(text string, keys, values []string) (layout, int, error) {
	lines := strings.SplitN(text, "\n", maxTitleLines+1)
	lines = lines[:min(len(lines), maxTitleLines)]
	for n, line := range lines {
		for _, delimiter := range delimiters {
			reader := newReader(line, delimiter)
			raw, _ := reader.Read()
			cells := trimCells(raw)
			l := layout{
				delimiter: delimiter, header: cells, width: len(raw),
				key: column(cells, keys...), value: column(cells, values...),
				fold: column(cells, "fold"), patient: column(cells, "patient", "patient_id"),
			}
			// Spaces part only the lists without a header: a title may well have the words "file" and "code".
			if l.key < 0 || l.value < 0 || delimiter == ' ' {
				continue
			}
			for _, i := range []int{l.key, l.value, l.fold, l.patient} {
				if i >= 0 && column(cells[i+1:], cells[i]) >= 0 {
					return layout{}, 0, fmt.Errorf("line %d: two columns are named %q; rename one", n+1, cells[i])
				}
			}
			return l, n, nil
		}
	}
	for _, delimiter := range delimiters {
		// No column is named with a leading digit, and every class number and nearly every code has one.
		if cells, _ := readCells(newReader(text, delimiter)); len(cells) == 2 && (unicode.IsDigit(rune(cells[1][0])) || isClutter(cells[1])) {
			return layout{delimiter: delimiter, width: 2, key: 0, value: 1, fold: -1, patient: -1}, 0, nil
		}
	}
	if len(keys) == 0 {
		return layout{}, 0, fmt.Errorf("line 1: want two cells and no header, not %.60q", lines[0])
	}
	return layout{}, 0, fmt.Errorf("no line names the columns %q and %q; line 1 is %.60q", keys[0], values[0], lines[0])
}

// column returns the index of the first of the names that a header has, whatever its case and punctuation, or -1.
func column(header []string, names ...string) int {
	bare := strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "").Replace
	for _, name := range names {
		if i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(bare(cell), bare(name)) }); i >= 0 {
			return i
		}
	}
	return -1
}

func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = delimiter != '\t' // Or it would swallow empty cells.
	return reader
}

func readCells(reader *csv.Reader) ([]string, error) {
	cells, err := reader.Read()
	return trimCells(cells), err
}

// trimCells removes the space around each cell, and the empty cells at the end.
func trimCells(cells []string) []string {
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}
