package backup

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/service"
)

// partialPrefix starts the name of the folder, beside the backup's file, in which that file is written
// where the system has no files without a name.
const partialPrefix = ".akin-partial-backup-"

// writeWhole makes a file at path from what write writes. The file appears only once it is whole and durable.
// If the process is killed, the system discards the partial file, or else the next backup into that folder does.
func writeWhole(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	service.RemoveAbandonedWorkFolders(folder, partialPrefix)

	err := writeUnnamed(path, write)
	if errors.Is(err, errNoUnnamedFiles) {
		err = writeInWorkFolder(path, write)
	}
	if err != nil {
		return err
	}
	syncFolder(folder)
	return nil
}

// errNoUnnamedFiles tells that a file without a name could not be made, and so nothing has been written.
var errNoUnnamedFiles = errors.New("the file system has no files without a name")

func writeInWorkFolder(path string, write func(io.Writer) error) error {
	work, err := service.NewWorkFolder(filepath.Dir(path), partialPrefix)
	if err != nil {
		return err
	}
	defer work.Close()
	file, err := os.CreateTemp(work.Path, "backup-")
	if err != nil {
		return err
	}
	writeErr := writeAndSync(file, write)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func writeAndSync(file *os.File, write func(io.Writer) error) error {
	if err := write(file); err != nil {
		return err
	}
	return file.Sync()
}

// syncFolder makes the entries of a folder durable, where the system can. Windows and some network shares cannot.
func syncFolder(folder string) {
	handle, err := os.Open(folder)
	if err != nil {
		return
	}
	defer handle.Close()
	_ = handle.Sync()
}
