package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
)

// input is a file to work on.
type input struct {
	path string
	// found tells that it was in a folder, rather than named.
	found bool
}

// expand replaces each folder by the files below it, but for hidden ones.
func expand(args []string) ([]input, error) {
	var files []input
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			files = append(files, input{path: arg})
			continue
		}
		err := fs.WalkDir(os.DirFS(arg), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err != nil:
				return fmt.Errorf("%s: %w", arg, err)
			case !hidden && !entry.IsDir():
				files = append(files, input{filepath.Join(arg, path), true})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no files in %s", strings.Join(args, ", "))
	}
	return files, nil
}

// passedOver wraps the reason why a file is not for Akin. That is no failure for a file found in a folder.
type passedOver struct{ error }

// eachFile works on files on all cores, and returns the results of those that
// succeeded, in order. It tells of each that did not, and goes on. The error
// then has the exit code for the whole.
func eachFile[T any](cmd *cobra.Command, label string, files []input, work func(path string) (T, error)) ([]T, error) {
	update, finish := progress(cmd, label)
	var (
		all      = make([]T, len(files))
		failures = make([]error, len(files))
		group    errgroup.Group
		counting sync.Mutex
		done     int
	)
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i, file := range files {
		group.Go(func() error {
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			all[i], failures[i] = work(file.path)
			counting.Lock()
			defer counting.Unlock()
			done++
			update(done, len(files))
			return nil
		})
	}
	err := group.Wait()
	finish()
	if err != nil {
		return nil, errors.New("interrupted")
	}
	results, failed := []T{}, 0
	for i, err := range failures {
		if _, passed := errors.AsType[passedOver](err); err == nil {
			results = append(results, all[i])
		} else if passed && files[i].found {
			note(cmd, "skipped %s", about(files[i].path, err))
		} else {
			note(cmd, "akin: %s", about(files[i].path, err))
			failed++
		}
	}
	switch {
	case len(results) == 0:
		return results, errors.New("no file could be used")
	case failed > 0:
		return results, exit{exitPartial, fmt.Errorf("%d of %d files failed", failed, len(files))}
	}
	return results, nil
}

// about names a file in an error, once.
func about(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == path {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
