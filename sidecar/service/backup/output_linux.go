package backup

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// writeUnnamed writes a file that has no name until it is whole, as open(2) describes under O_TMPFILE.
func writeUnnamed(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return errNoUnnamedFiles
	}
	defer file.Close()
	descriptor := fmt.Sprintf("/proc/self/fd/%d", file.Fd())
	if _, err := os.Stat(descriptor); err != nil {
		return errNoUnnamedFiles
	}

	if err := writeAndSync(file, write); err != nil {
		return err
	}
	if err := unix.Linkat(unix.AT_FDCWD, descriptor, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return fmt.Errorf("creating %s: %w", path, err)
	}
	return nil
}
