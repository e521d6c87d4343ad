package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

// RecordOriginals makes the database know of every object that has been pushed so far.
func (in *Ingest) RecordOriginals(ctx context.Context) error { return in.parts.Spool.Record(ctx) }

// ForgetOriginals removes the objects of a patient that were pushed to Akin and that it still has.
// They are in the spool, and in the built-in archive, which is Akin's own.
func (in *Ingest) ForgetOriginals(ctx context.Context, patientKey string) error {
	if _, err := in.parts.Spool.Forget(ctx, patientKey); err != nil {
		return err
	}
	return in.EachReceived(ctx, func(path, owner string) error {
		if owner != patientKey {
			return nil
		}
		return os.Remove(path)
	})
}

// EachReceived calls visit for each readable object in the built-in archive.
func (in *Ingest) EachReceived(ctx context.Context, visit func(path, patientKey string) error) error {
	builtIn := filepath.Join(in.parts.Config.Data, config.Received)
	if _, err := os.Stat(builtIn); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return filepath.WalkDir(builtIn, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		object, err := dicomio.ReadFile(path)
		if err != nil {
			return nil
		}
		return visit(path, in.identify(config.Received, object).PatientKey())
	})
}

// checkNotForgotten returns [record.ErrForgotten] for an object with drawings that is a forgotten patient's, or that
// draws on an image of one.
func (in *Ingest) checkNotForgotten(ctx context.Context, archive string, content *Content) error {
	for _, drawing := range content.Drawings {
		forgotten, err := in.parts.Store.Forgotten(ctx, archive, drawing.ImageUID, content.PatientKey())
		if err != nil {
			return err
		}
		if forgotten {
			return record.ErrForgotten
		}
	}
	return nil
}

// release drops an original that its archive holds. For a forgotten patient's, which Akin has only forwarded, it also
// purges the database of the original's deleted record, which would go on naming the patient.
func (in *Ingest) release(ctx context.Context, o *record.Original) error {
	if err := in.parts.Spool.Release(ctx, o); err != nil {
		return err
	}
	forgotten, err := in.parts.Store.Forgotten(ctx, o.Archive, o.SOPInstanceUID, o.Patient)
	if err != nil || !forgotten {
		return err
	}
	return in.parts.Store.PurgeDeleted(ctx)
}
