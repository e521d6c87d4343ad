package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store/blob"
)

// This file copies into a cluster what it keeps in NATS.

// parallelCopies is how many files are sent to the cluster at once.
const parallelCopies = 8

// copyToNATS copies the blobs, the spool and the waiting events of a data folder, and counts them in moved.
func copyToNATS(ctx context.Context, to *bus.Bus, from, scratch string, moved *Moved, log *slog.Logger) (err error) {
	moved.Blobs, err = copyFiles(ctx, to.Blobs, from, record.WorkingCopyFolder, record.ModelFolder)
	if err != nil {
		return err
	}
	moved.Spool, err = copyFiles(ctx, to.Spool, filepath.Join(from, spool.FolderName), ".")
	if err != nil {
		return err
	}
	moved.Events, err = copyEvents(ctx, to, filepath.Join(from, streamFolder), filepath.Join(scratch, streamFolder), log)
	return err
}

// filesBelow lists the files in a folder that need not exist.
// It leaves out those whose name starts with a dot, which were not written completely.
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
	group.SetLimit(parallelCopies)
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

	total := len(missing)
	arrived, err := to.Names(ctx)
	if err != nil {
		return total, err
	}
	for _, name := range arrived {
		delete(missing, name)
	}
	if len(missing) > 0 {
		return total, fmt.Errorf("%d of the %d files of %s did not arrive", len(missing), total, root)
	}
	return total, nil
}

// copyEvents publishes the events that wait in the folder of an embedded NATS server, if there is such a folder.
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
