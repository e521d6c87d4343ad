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

// inputFile is a file to work on.
type inputFile struct {
	path string
	// inFolder tells that the command line named a folder that holds the file, and not the file itself.
	inFolder bool
}

// listFiles returns the files that some arguments name. A folder stands for all the files below it.
func listFiles(args []string) ([]inputFile, error) {
	var files []inputFile
	for _, arg := range args {
		info, err := os.Stat(arg)
		if err != nil || !info.IsDir() {
			// If the file is missing, the work on it says so, and the other files are still handled.
			files = append(files, inputFile{path: arg})
			continue
		}
		below, err := listFolder(arg)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no files in %s", strings.Join(args, ", "))
	}
	return files, nil
}

// listFolder returns the files below a folder. It leaves out hidden files and hidden folders.
func listFolder(folder string) ([]inputFile, error) {
	var files []inputFile
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case !hidden && !entry.IsDir():
			files = append(files, inputFile{path: filepath.Join(folder, path), inFolder: true})
		}
		return nil
	})
	return files, err
}

// notForAkin wraps the reason why Akin has no use for a file, such as a CT slice or a text.
// That is a failure only if the command line named the file itself.
type notForAkin struct{ error }

// processFiles does some work on each file, and returns the results of those that succeeded, in order.
// It tells on standard error of each file that was skipped or failed.
//
// If only some files failed, it returns both the other results and an error with [exitPartial].
// If there are no results, there is always an error.
func processFiles[Result any](
	cmd *cobra.Command, label string, files []inputFile, work func(path string) (Result, error),
) ([]Result, error) {
	outcomes, err := workInParallel(cmd, label, files, work)
	if err != nil {
		return nil, err
	}
	var results []Result
	failed := 0
	for i, outcome := range outcomes {
		file := files[i]
		_, useless := errors.AsType[notForAkin](outcome.err)
		switch {
		case outcome.err == nil:
			results = append(results, outcome.result)
		case useless && file.inFolder:
			notef(cmd, "skipped %s", fileError(file.path, outcome.err))
		default:
			notef(cmd, "akin: %s", fileError(file.path, outcome.err))
			failed++
		}
	}
	if len(results) == 0 {
		return nil, errors.New("no file could be used")
	}
	if failed > 0 {
		return results, partialErrorf("%d of %d files failed", failed, len(files))
	}
	return results, nil
}

// fileOutcome is what the work on one file returned.
type fileOutcome[Result any] struct {
	result Result
	err    error
}

// workInParallel does some work on each file, on all cores and with a progress bar.
// It returns an outcome for each file, and fails only if the command is interrupted.
func workInParallel[Result any](
	cmd *cobra.Command, label string, files []inputFile, work func(path string) (Result, error),
) ([]fileOutcome[Result], error) {
	bar := newProgressBar(cmd, label)
	defer bar.finish()
	var counting sync.Mutex
	done := 0
	countOneDone := func() {
		counting.Lock()
		defer counting.Unlock()
		done++
		bar.update(done, len(files))
	}

	outcomes := make([]fileOutcome[Result], len(files))
	var workers errgroup.Group
	// One worker more than there are cores keeps them busy while a file is being read.
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i, file := range files {
		workers.Go(func() error {
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			outcomes[i].result, outcomes[i].err = work(file.path)
			countOneDone()
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, errors.New("interrupted")
	}
	return outcomes, nil
}

// fileError puts a file's path before an error. If the error already names that path, it is not named twice.
func fileError(path string, err error) error {
	pathError, isPathError := errors.AsType[*fs.PathError](err)
	if isPathError && pathError.Path == path {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
