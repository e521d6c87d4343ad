package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
)

const (
	// minScanPause is the least wait between two scans.
	minScanPause = 250 * time.Millisecond
	// scanPauseFactor makes the wait so many times as long as the scan, so that a large folder is scanned less often.
	scanPauseFactor = 4
	// filesPerBatch is how many files are read before their changes are delivered.
	filesPerBatch = 200
)

// Poll implements [Feed]. It reports a change only once two polls in a row have seen the same. So a file
// that is still being written is left alone, and an instance whose file was moved never seems to be gone.
func (f *folder) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	start := time.Now()
	if err := f.Ping(ctx); err != nil {
		return 0, err
	}
	changed, inaccessible, err := f.scan(ctx)
	if err != nil {
		return 0, err
	}
	if err := f.deliverInaccessible(inaccessible, deliver); err != nil {
		return 0, err
	}
	pause := max(minScanPause, scanPauseFactor*time.Since(start))
	if err := f.recordPreexisting(ctx, changed, slices.Sorted(maps.Keys(inaccessible)), deliver); err != nil {
		return 0, err
	}

	var present, gone []string
	for path, stamp := range changed {
		lastStamp, changedLastTime := f.lastChanged[path]
		stable := changedLastTime && lastStamp == stamp
		if !stable {
			continue
		}
		if stamp == (fileStamp{}) {
			gone = append(gone, path)
		} else {
			present = append(present, path)
		}
	}
	f.lastChanged = changed
	slices.Sort(present)
	// The new path of a moved file is recorded before its old path is forgotten.
	for batch := range slices.Chunk(append(present, gone...), filesPerBatch) {
		if err := f.deliverFiles(ctx, batch, changed, deliver); err != nil {
			return 0, err
		}
	}
	return pause, nil
}

// scan returns the present stamp of each path that differs from its record, and the paths
// that could not be accessed. The files below those count as unchanged.
func (f *folder) scan(ctx context.Context) (changed map[string]fileStamp, inaccessible map[string]error, err error) {
	stamps, inaccessible, err := f.walk(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("scanning below %s: %w", f.root, err)
	}
	inaccessiblePaths := slices.Sorted(maps.Keys(inaccessible))
	err = f.withRecords(ctx, func() {
		for path, record := range f.files {
			stamp, exists := stamps[path]
			if stamp == record.fileStamp || isBelowAny(path, inaccessiblePaths) {
				delete(stamps, path)
			} else if !exists {
				stamps[path] = fileStamp{}
			}
		}
	})
	return stamps, inaccessible, err
}

// walk returns the stamp of each regular file below the root, and the paths that could not be accessed.
func (f *folder) walk(ctx context.Context) (stamps map[string]fileStamp, inaccessible map[string]error, err error) {
	stamps = map[string]fileStamp{}
	inaccessible = map[string]error{}
	err = fs.WalkDir(os.DirFS(f.root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil && path == ".":
			return withoutPath(err)
		case err != nil:
			inaccessible[path] = withoutPath(err)
		case path != "." && ignored(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			// Unlike entry.Info, Stat follows a symbolic link.
			info, err := os.Stat(filepath.Join(f.root, path))
			if err == nil && info.Mode().IsRegular() {
				stamps[path] = fileStamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				inaccessible[path] = withoutPath(err)
			}
		}
		return ctx.Err()
	})
	return stamps, inaccessible, err
}

// isBelowAny reports whether a path, or a folder above it, is among some sorted paths.
func isBelowAny(path string, sorted []string) bool {
	if len(sorted) == 0 {
		return false
	}
	for path != "." {
		if _, found := slices.BinarySearch(sorted, path); found {
			return true
		}
		path = filepath.ToSlash(filepath.Dir(path))
	}
	return false
}

// deliverInaccessible delivers the paths that cannot be accessed, and those that can again, if any of that has changed.
func (f *folder) deliverInaccessible(inaccessible map[string]error, deliver func(Changes) error) error {
	samePaths := maps.EqualFunc(inaccessible, f.inaccessible, func(error, error) bool { return true })
	if samePaths {
		return nil
	}
	// A path that is accessible again keeps its nil cause.
	causes := map[string]error{}
	for path := range f.inaccessible {
		causes[path] = nil
	}
	maps.Copy(causes, inaccessible)
	if err := deliver(Changes{Unreadable: causes}); err != nil {
		return err
	}
	f.inaccessible = inaccessible
	return nil
}

// ignoredNames are those of Akin's own reports, and of what file systems and DICOM media add, in lower case.
var ignoredNames = []string{ReportFolder, "lost+found", "dicomdir", "thumbs.db"}

// ignored reports whether a file or folder is hidden, or for another reason no part of the archive.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains(ignoredNames, strings.ToLower(name))
}

// recordPreexisting takes the files that were there before Akin out of the changed ones, and records them. Those are
// all at first contact, and later the ones below a path that has only now become accessible. It does not read them:
// a listing does that.
func (f *folder) recordPreexisting(
	ctx context.Context, changed map[string]fileStamp, inaccessible []string, deliver func(Changes) error,
) error {
	isUnscanned := func(path string) bool { return !f.firstScanDone || isBelowAny(path, f.unscanned) }
	var stillUnscanned []string
	for _, path := range slices.Concat(f.unscanned, inaccessible) {
		if isUnscanned(path) && isBelowAny(path, inaccessible) {
			stillUnscanned = append(stillUnscanned, path)
		}
	}
	slices.Sort(stillUnscanned)
	stillUnscanned = slices.Compact(stillUnscanned)
	if f.firstScanDone && slices.Equal(stillUnscanned, f.unscanned) {
		return nil
	}

	records := map[string]fileRecord{}
	for path, stamp := range changed {
		if isUnscanned(path) {
			records[path] = fileRecord{fileStamp: stamp}
			delete(changed, path)
		}
	}
	if err := f.saveRecords(ctx, records); err != nil {
		return err
	}
	if err := deliver(Changes{Unseen: true}); err != nil {
		return err
	}
	if err := f.notes.Put(ctx, map[string]any{firstScanNote: true, unscannedNote: stillUnscanned}); err != nil {
		return err
	}
	f.firstScanDone = true
	f.unscanned = stillUnscanned
	return nil
}

// deliverFiles reads the files at some changed paths, delivers what has changed, and saves the new records.
func (f *folder) deliverFiles(
	ctx context.Context, paths []string, stamps map[string]fileStamp, deliver func(Changes) error,
) error {
	changes := Changes{Unreadable: map[string]error{}}
	newRecords := map[string]fileRecord{}
	for _, path := range paths {
		record := fileRecord{fileStamp: stamps[path]}
		var readErr error
		if record != (fileRecord{}) {
			readErr = f.readRecord(path, &record)
			record.FailedLive = readErr != nil
		}
		// A nil cause clears an earlier failure of the same path.
		changes.Unreadable[path] = readErr
		newRecords[path] = record
		if record.SOPInstanceUID != "" {
			changes.Stored = append(changes.Stored, record.Instance)
		}
	}

	// The records in memory change before the events go out, since the handlers of the events call Holds and Fetch.
	// The notes change only afterwards, so that a crash in between repeats the events rather than losing them.
	oldRecords := map[string]fileRecord{}
	err := f.withRecords(ctx, func() {
		for path, record := range newRecords {
			old := f.files[path]
			oldRecords[path] = old
			if old.SOPInstanceUID != "" && old.Instance != record.Instance {
				changes.Deleted = append(changes.Deleted, old.Instance)
			}
			f.setRecord(path, record)
		}
	})
	if err != nil {
		return err
	}
	if err := deliver(changes); err != nil {
		undoErr := f.withRecords(ctx, func() {
			for path, old := range oldRecords {
				f.setRecord(path, old)
			}
		})
		return errors.Join(err, undoErr)
	}
	return f.saveRecords(ctx, newRecords)
}

// readRecord fills in a record from the header of its file.
func (f *folder) readRecord(path string, into *fileRecord) error {
	object, err := readHeader(filepath.Join(f.root, path))
	if err != nil {
		return withoutPath(err)
	}
	if err := intake.CheckNotDirectory(object); err != nil {
		return err
	}
	stored := event.Event{Kind: event.Stored, Instance: intake.SafeName(object.Dataset)}
	if err := stored.Validate(); err != nil {
		return err
	}
	into.Instance = stored.Instance
	into.Modality = object.Text(tag.Modality)
	into.Date = object.Text(tag.StudyDate)
	return nil
}

// readHeader parses a file, if possible without reading its pixels. Only the header of the result may be used.
func readHeader(path string) (*dicomio.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	object := dicomio.ParseInPlace(file)
	if object != nil {
		return object, nil
	}
	data, err := dicomio.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return dicomio.Parse(data)
}
