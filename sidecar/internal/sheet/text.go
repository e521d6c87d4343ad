package sheet

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes is enough for some millions of rows.
const maxFileBytes = 256 << 20

// readText is [decodeText] for a file on disk.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		// The caller names the file, so the path is taken out of the error.
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	return decodeText(file)
}

// decodeText returns a file as UTF-8 with Unix line ends. It reads UTF-16 if a byte order mark says so.
func decodeText(file io.Reader) (string, error) {
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	limited := &io.LimitedReader{R: file, N: maxFileBytes + 1}
	data, err := io.ReadAll(transform.NewReader(limited, decoder))
	if limited.N == 0 {
		return "", fmt.Errorf("the file is larger than %d MiB", maxFileBytes>>20)
	}
	if err != nil {
		return "", err
	}
	if slices.Contains(data, 0) {
		return "", errors.New(`this is no text file; in a spreadsheet, save it as "CSV UTF-8"`)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}
