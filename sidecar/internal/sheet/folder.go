package sheet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxDepth is how many folders down an image is looked for by its number. ImageCLEF's archives unpack two deep.
const maxDepth = 2

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".dcm", ".tif", ".tiff", ".bmp", ".webp"}

// Spellings returns a file's name as it is, and as other systems may have it. macOS spells an accented letter with
// other bytes than Windows does.
func Spellings(name string) []string {
	return slices.Compact([]string{name, norm.NFD.String(name), norm.NFC.String(name)})
}

// Folder finds the images that a list names.
type Folder struct {
	// Root is the folder to which the list's paths are relative.
	Root string
	// numbered maps an image's number to its files. It is made when first needed.
	numbered map[string][]string
}

// Find returns the path of an image that is named by its path, with either kind of slash, or by its number.
func (f *Folder) Find(name string) (string, error) {
	var file string
	var info fs.FileInfo
	var err error
	for _, spelling := range Spellings(name) {
		file = filepath.Clean(filepath.FromSlash(strings.ReplaceAll(spelling, `\`, "/")))
		if !filepath.IsAbs(file) {
			file = filepath.Join(f.Root, file)
		}
		info, err = os.Stat(file)
		if err == nil {
			break
		}
	}
	switch {
	case err == nil && !info.IsDir():
		return file, nil
	case IsWholeNumber(name):
		return f.findNumber(PlainNumber(name))
	case err == nil:
		return "", fmt.Errorf("%s is a folder, not an image", file)
	case strings.ContainsRune(name, utf8.RuneError):
		return "", fmt.Errorf(`the name %s is not in UTF-8; save the list as "CSV UTF-8"`, name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the image %s does not exist (looked for %s)", name, file)
	}
	return "", err
}

// findNumber returns the path of the one image whose file is named after a number.
func (f *Folder) findNumber(number string) (string, error) {
	if f.numbered == nil {
		f.indexNumbers()
	}
	files := f.numbered[number]
	switch len(files) {
	case 0:
		const format = "there is no image such as %s.png in %s or just below it; name the folder that holds the images"
		return "", fmt.Errorf(format, number, f.Root)
	case 1:
		return files[0], nil
	default:
		const format = "image %s could be %s or %s; name the folder that holds the right one"
		return "", fmt.Errorf(format, number, files[0], files[1])
	}
}

// indexNumbers fills f.numbered. It skips folders that it cannot read, whose images are then reported as missing.
func (f *Folder) indexNumbers() {
	f.numbered = map[string][]string{}
	for depth := range maxDepth + 1 {
		names, _ := fs.Glob(os.DirFS(f.Root), strings.Repeat("*/", depth)+"[0-9]*")
		for _, name := range names {
			ext := path.Ext(name)
			if slices.Contains(imageExtensions, strings.ToLower(ext)) {
				number := PlainNumber(strings.TrimSuffix(path.Base(name), ext))
				f.numbered[number] = append(f.numbered[number], filepath.Join(f.Root, name))
			}
		}
	}
}
