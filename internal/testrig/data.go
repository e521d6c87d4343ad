package testrig

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var errNotSet = errors.New("the variable is not set")

// dataSetParts lists the files and folders without which a data set is of no use.
var dataSetParts = map[string][]string{
	"annocerv": {"annotations", "images"},
	"dicom":    {"expected.tsv"},
	"irma":     {"labels.csv", "images"},
	"knee":     {"labels.csv", "images"},
	"markings": {"dcmjs", "generated", "highdicom"},
	"unifesp":  {"labels.csv", "images"},
}

// Data returns a path below the folder that AKIN_TESTDATA names, which must be absolute.
// The first element names a data set. The set must have all its parts, and the path must not be empty.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	root := os.Getenv("AKIN_TESTDATA")
	name := filepath.Join(elem...)
	path := filepath.Join(root, name)
	description := fmt.Sprintf("%s in the folder that AKIN_TESTDATA names by its absolute path (%q)", name, root)
	require(t, description, func() error {
		if root == "" {
			return errNotSet
		}
		if len(elem) > 0 {
			if err := checkDataSet(root, elem[0]); err != nil {
				return err
			}
		}
		return checkNotEmpty(path)
	})
	return path
}

func checkDataSet(root, set string) error {
	for _, part := range dataSetParts[set] {
		if err := checkNotEmpty(filepath.Join(root, set, part)); err != nil {
			return err
		}
	}
	return nil
}

// checkNotEmpty returns an error unless path is a readable file or folder with something in it.
func checkNotEmpty(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		_, err = file.ReadDir(1)
	} else {
		_, err = file.Read(make([]byte, 1))
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty", path)
	}
	return err
}

// EncoderDir returns the folder that AKIN_ENCODER names. It must hold the encoder's weights, in a file of the given
// name and checksum. The caller supplies those because the encoder's own tests import this package.
func EncoderDir(t testing.TB, weightsFile, weightsSHA256 string) string {
	t.Helper()
	dir := os.Getenv("AKIN_ENCODER")
	require(t, fmt.Sprintf("the encoder's weights in the folder that AKIN_ENCODER names (%q)", dir), func() error {
		if dir == "" {
			return errNotSet
		}
		return checkSHA256(filepath.Join(dir, weightsFile), weightsSHA256)
	})
	return dir
}

func checkSHA256(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != want {
		return fmt.Errorf("%s has the wrong checksum", path)
	}
	return nil
}

// OHIF returns the folder that AKIN_OHIF names, which must hold a build of the OHIF viewer.
func OHIF(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("AKIN_OHIF")
	require(t, fmt.Sprintf("the dist folder of npm's @ohif/app, named by AKIN_OHIF (%q)", dir), func() error {
		if dir == "" {
			return errNotSet
		}
		return checkOHIFBuild(dir)
	})
	return dir
}

// localScript matches a script element that loads a file from the page's own site. Its group is the file's path.
var localScript = regexp.MustCompile(`<script[^>]* src="/([^/"][^"]*)"`)

// checkOHIFBuild returns an error unless dir has an index.html and all the scripts that it loads.
func checkOHIFBuild(dir string) error {
	index, err := os.ReadFile(filepath.Join(dir, "index.html"))
	if err != nil {
		return err
	}
	scripts := localScript.FindAllStringSubmatch(string(index), -1)
	if len(scripts) == 0 {
		return errors.New("its index.html loads no script, so it is not a build")
	}
	for _, script := range scripts {
		if err := checkNotEmpty(filepath.Join(dir, script[1])); err != nil {
			return err
		}
	}
	return nil
}
