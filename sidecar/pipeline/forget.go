package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/config"
)

// ForgetOriginals removes the objects of a patient that were pushed to Akin and
// that it still has: in the spool, and in the built-in archive, which is its own.
func (p *Pipeline) ForgetOriginals(ctx context.Context, patient string) error {
	if _, err := p.Spool.Forget(ctx, patient); err != nil {
		return err
	}
	root := filepath.Join(p.catalogue.Config.Data, config.Received)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if object, err := dicomio.ReadFile(path); err == nil && catalogue.PatientOf(p.catalogue.Config, config.Received, object.Dataset) == patient {
			return os.Remove(path)
		}
		return ctx.Err()
	})
	if _, absent := os.Stat(root); errors.Is(absent, fs.ErrNotExist) {
		return nil
	}
	return err
}
