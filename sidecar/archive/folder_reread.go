package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/akin/plugin/event"
)

// File is what a path in a folder archive holds. It is the zero value if there is nothing to read at the path.
type File struct {
	// Instance is set if the file could be read, and Unreadable is the cause if it could not.
	event.Instance
	Unreadable error
	// Live tells that the file arrived after first contact.
	Live bool
}

// Reread reads a path that was in [Changes.Unreadable] again. A poll does that only when the file's size or time
// changes, and so misses a change of its permissions, or the end of a fault of the disk.
func Reread(ctx context.Context, a Archive, path string) (File, error) {
	f, isFolder := a.(*folder)
	if !isFolder {
		// The archive's name has since been given to another kind of archive.
		return File{}, nil
	}
	err := checkAccess(filepath.Join(f.root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	if err != nil {
		return File{Unreadable: withoutPath(err)}, nil
	}

	var record fileRecord
	if err := f.withRecords(ctx, func() { record = f.files[path] }); err != nil {
		return File{}, err
	}
	if record == (fileRecord{}) {
		// It is a subfolder, or a file that the next poll will find.
		return File{}, nil
	}
	if record.SOPInstanceUID == "" {
		if cause := f.readRecord(path, &record); cause != nil {
			return File{Unreadable: cause}, nil
		}
	}
	file := File{Instance: record.Instance, Live: record.FailedLive}
	return file, f.saveRecords(ctx, map[string]fileRecord{path: record})
}

// checkAccess returns an error if a path cannot be reached, or is that of a folder which cannot be listed.
func checkAccess(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		_, err = os.ReadDir(path)
	}
	return err
}
