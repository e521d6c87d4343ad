package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/config"
)

// ForgetOriginals removes the objects of a patient that were pushed to Akin and that it still has.
// They are in the spool, and in the built-in archive, which is Akin's own.
func (in *Ingest) ForgetOriginals(ctx context.Context, patientKey string) error {
	if _, err := in.parts.Spool.Forget(ctx, patientKey); err != nil {
		return err
	}
	builtIn := filepath.Join(in.parts.Config.Data, config.Received)
	if _, err := os.Stat(builtIn); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return filepath.WalkDir(builtIn, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		object, err := dicomio.ReadFile(path)
		if err == nil && in.identify(config.Received, object).PatientKey() == patientKey {
			return os.Remove(path)
		}
		return ctx.Err()
	})
}
