package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/receive"
	"example.com/akin/sidecar/store"
)

// Moved tells what [Migrate] has copied.
type Moved struct {
	Rows   map[string]int `json:"rows"`
	Blobs  int            `json:"blobs"`
	Spool  int            `json:"spool"`
	Events int            `json:"events"`
}

// Migrate copies the stopped installation in a data folder into an empty cluster. The
// database is committed last, so a move that is cut short can be started again.
func Migrate(ctx context.Context, cfg *config.Config, from string, log *slog.Logger) (moved Moved, err error) {
	if !cfg.Clustered() {
		return moved, errors.New("the configuration must be the cluster's, with database.url")
	}
	if !Exists(from) {
		return moved, fmt.Errorf("%s holds no catalogue", from)
	}
	lock, err := lockFolder(from)
	if err != nil {
		return moved, fmt.Errorf("%w; stop it first", err)
	}
	defer lock.Close()
	if kept, err := filesBelow(filepath.Join(from, config.Received)); err != nil || len(kept) > 0 {
		return moved, cmp.Or(err, fmt.Errorf("the built-in archive holds %d files, and a cluster has no place for them; send %s to a PACS, and move it out of the data folder",
			len(kept), filepath.Join(from, config.Received)))
	}

	// Opening a database or a stream changes it, so copies are opened.
	scratch, err := scratchFolder(cfg)
	if err != nil {
		return moved, err
	}
	defer os.RemoveAll(scratch)
	source, err := openCopy(ctx, from, scratch)
	if err != nil {
		return moved, err
	}
	defer source.Close()
	db, b, err := connect(ctx, cfg, log)
	if err != nil {
		return moved, err
	}
	defer db.Close()
	defer b.Close()

	if moved.Rows, err = store.Transfer(ctx, source, db, func() (err error) {
		if moved.Blobs, err = copyFiles(ctx, b.Blobs, from, store.ImageFolder, store.ModelFolder); err != nil {
			return err
		}
		if moved.Spool, err = copyFiles(ctx, b.Spool, filepath.Join(from, receive.FolderName), "."); err != nil {
			return err
		}
		moved.Events, err = copyEvents(ctx, b, filepath.Join(from, streamFolder), filepath.Join(scratch, streamFolder), log)
		return err
	}); err != nil {
		return moved, err
	}
	if err := receive.New(cfg, db, b.Spool, log).Sweep(ctx, time.Now()); err != nil {
		log.Warn("all has moved, but some pushed objects may wait for a worker to find them", "error", err)
	}
	return moved, nil
}

func scratchFolder(cfg *config.Config) (string, error) {
	if err := os.MkdirAll(cfg.Data, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(cfg.Data, ".migrate-")
}

// openCopy copies a database that nobody has open, with the log that a crash may have left, and opens the copy.
func openCopy(ctx context.Context, from, scratch string) (*store.Store, error) {
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		file, err := os.Open(filepath.Join(from, name))
		if err == nil {
			err = errors.Join(blob.WriteFrom(filepath.Join(scratch, name), file, 0o600), file.Close())
		} else if name != store.FileName && errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return store.Open(ctx, filepath.Join(scratch, store.FileName))
}

// filesBelow lists the files in a folder that need not exist, without those still being written.
func filesBelow(root string) (names []string, err error) {
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// copyFiles puts the files of some folders below root into a bucket, and checks that all are there.
func copyFiles(ctx context.Context, to *bus.Objects, root string, folders ...string) (int, error) {
	missing := map[string]bool{}
	for _, folder := range folders {
		names, err := filesBelow(filepath.Join(root, folder))
		if err != nil {
			return 0, err
		}
		for _, name := range names {
			missing[path.Join(folder, name)] = true
		}
	}
	group, copying := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for name := range missing {
		group.Go(func() error {
			data, err := blob.Folder(root).Get(copying, name)
			if err != nil {
				return err
			}
			return to.Put(copying, name, data)
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	n := len(missing)
	arrived, err := to.Names(ctx)
	for _, name := range arrived {
		delete(missing, name)
	}
	if err == nil && len(missing) > 0 {
		err = fmt.Errorf("%d of the %d files of %s did not arrive", len(missing), n, root)
	}
	return n, err
}

// copyEvents passes on what waits in an embedded server's folder, if there is one.
func copyEvents(ctx context.Context, to *bus.Bus, folder, scratch string, log *slog.Logger) (int, error) {
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err := os.CopyFS(scratch, os.DirFS(folder)); err != nil {
		return 0, err
	}
	embedded, err := bus.Open(config.NATS{}, scratch, log)
	if err != nil {
		return 0, err
	}
	defer embedded.Close()
	return bus.Transfer(ctx, embedded, to)
}
