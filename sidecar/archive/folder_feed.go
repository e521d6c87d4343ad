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
	"example.com/akin/sidecar/intake"
)

const (
	folderPause = 250 * time.Millisecond
	folderPage  = 200
)

// Poll tells of a file once it has been the same at two polls, so that one
// still being written is left alone, and a moved one is never seen as gone.
func (f *folder) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	start := time.Now()
	if err := f.Ping(ctx); err != nil {
		return 0, err
	}
	differing, closed, err := f.scan(ctx)
	if err == nil {
		err = f.tellClosed(closed, deliver)
	}
	if err != nil {
		return 0, err
	}
	pause := max(folderPause, 4*time.Since(start)) // a large folder is scanned less often
	if !f.begun {
		return pause, f.begin(ctx, differing, deliver)
	}
	var present, gone []string
	for path, now := range differing {
		switch before, ok := f.unsettled[path]; {
		case !ok || before != now:
		case now == stamp{}:
			gone = append(gone, path)
		default:
			present = append(present, path)
		}
	}
	f.unsettled = differing
	slices.Sort(present)
	for paths := range slices.Chunk(append(present, gone...), folderPage) {
		if err := f.tell(ctx, paths, differing, deliver); err != nil {
			return 0, err
		}
	}
	return pause, nil
}

// scan returns the present stamp of each path that differs from the notes, and the paths
// that it could not look into. What is known below those counts as unchanged.
func (f *folder) scan(ctx context.Context) (stamps map[string]stamp, closed map[string]error, err error) {
	stamps, closed = map[string]stamp{}, map[string]error{}
	err = fs.WalkDir(os.DirFS(f.root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil && path == ".":
			return withoutPath(err)
		case err != nil:
			closed[path] = withoutPath(err)
		case path != "." && ignored(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			if info, err := os.Stat(filepath.Join(f.root, path)); err == nil && info.Mode().IsRegular() {
				stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				closed[path] = withoutPath(err)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, nil, fmt.Errorf("scanning below %s: %w", f.root, err)
	}
	unseen := func(path string) bool {
		for ; len(closed) > 0 && path != "."; path = filepath.ToSlash(filepath.Dir(path)) {
			if closed[path] != nil {
				return true
			}
		}
		return false
	}
	return stamps, closed, f.locked(ctx, func() {
		for path, known := range f.files {
			if now := stamps[path]; now == known.stamp || unseen(path) {
				delete(stamps, path)
			} else {
				stamps[path] = now
			}
		}
	})
}

// tellClosed delivers the paths that can no longer be looked into, and those that can again.
func (f *folder) tellClosed(closed map[string]error, deliver func(Changes) error) error {
	if maps.EqualFunc(closed, f.closed, func(error, error) bool { return true }) {
		return nil
	}
	news := maps.Clone(closed)
	for path := range f.closed {
		news[path] = closed[path]
	}
	err := deliver(Changes{Unreadable: news})
	if err == nil {
		f.closed = closed
	}
	return err
}

// ignored tells of the names that are no part of an archive: hidden ones, what file systems add, and Akin's reports.
func ignored(name string) bool {
	return name[0] == '.' || slices.Contains([]string{ReportFolder, "lost+found", "dicomdir", "thumbs.db"}, strings.ToLower(name))
}

// begin notes the files present at first contact, without reading them.
func (f *folder) begin(ctx context.Context, stamps map[string]stamp, deliver func(Changes) error) error {
	files := map[string]file{}
	for path, now := range stamps {
		files[path] = file{stamp: now}
	}
	if err := f.remember(ctx, files); err != nil {
		return err
	}
	if err := deliver(Changes{Unseen: true}); err != nil {
		return err
	}
	if err := f.notes.Put(ctx, map[string]any{begunNote: true}); err != nil {
		return err
	}
	f.begun = true
	return nil
}

// tell reads changed files and delivers the changes.
func (f *folder) tell(ctx context.Context, paths []string, stamps map[string]stamp, deliver func(Changes) error) error {
	changes := Changes{Unreadable: map[string]error{}}
	before, after := map[string]file{}, map[string]file{}
	for _, path := range paths {
		now := file{stamp: stamps[path]}
		if changes.Unreadable[path] = nil; now != (file{}) {
			changes.Unreadable[path] = f.read(path, &now)
		}
		if after[path] = now; now.SOPInstanceUID != "" {
			changes.Stored = append(changes.Stored, now.Instance)
		}
	}
	// Memory changes before the events go out, since their handlers ask it; the notes change after.
	if err := f.locked(ctx, func() {
		for path, now := range after {
			if before[path] = f.files[path]; before[path].SOPInstanceUID != "" && before[path].Instance != now.Instance {
				changes.Deleted = append(changes.Deleted, before[path].Instance)
			}
			f.set(path, now)
		}
	}); err != nil {
		return err
	}
	if err := deliver(changes); err != nil {
		return errors.Join(err, f.locked(ctx, func() {
			for path, old := range before {
				f.set(path, old)
			}
		}))
	}
	return f.remember(ctx, after)
}

func (f *folder) read(path string, into *file) error {
	object, err := readHeader(filepath.Join(f.root, path))
	if err != nil {
		return withoutPath(err)
	}
	stored := event.Event{Kind: event.Stored, Instance: intake.Name(object.Dataset)}
	if err := stored.Validate(); err != nil {
		return err
	}
	into.Instance, into.Modality, into.Date = stored.Instance, object.Text(tag.Modality), object.Text(tag.StudyDate)
	return nil
}

// readHeader returns an object whose pixels may not be at hand.
func readHeader(path string) (*dicomio.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if object := dicomio.ParseInPlace(file); object != nil {
		return object, nil
	}
	data, err := dicomio.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return dicomio.Parse(data)
}

func (f *folder) remember(ctx context.Context, files map[string]file) error {
	notes := map[string]any{}
	if err := f.locked(ctx, func() {
		for path, now := range files {
			f.set(path, now)
			if notes[path] = now; now == (file{}) {
				notes[path] = nil
			}
		}
	}); err != nil {
		return err
	}
	return f.notes.Put(ctx, notes)
}

// List goes through the noted files in order of their paths, and reads those not read yet.
func (f *folder) List(ctx context.Context, scope Scope, cursor string) (Changes, string, error) {
	if err := f.Ping(ctx); err != nil {
		return Changes{}, "", err
	}
	files := map[string]file{}
	var paths []string
	if err := f.locked(ctx, func() {
		paths = slices.DeleteFunc(slices.Collect(maps.Keys(f.files)), func(path string) bool { return path <= cursor })
		slices.Sort(paths)
		paths = paths[:min(len(paths), max(folderPage, len(f.files)/100))] // at most a hundred sorts in a listing
		for _, path := range paths {
			files[path] = f.files[path]
		}
	}); err != nil || len(paths) == 0 {
		return Changes{}, "", err
	}
	page, read := Changes{Unreadable: map[string]error{}}, map[string]file{}
	for _, path := range paths {
		known := files[path]
		if known.SOPInstanceUID == "" {
			if page.Unreadable[path] = f.read(path, &known); page.Unreadable[path] != nil {
				continue
			}
			read[path] = known
		}
		if scope.hasModality(known.Modality) && scope.hasDate(known.Date) {
			page.Stored = append(page.Stored, known.Instance)
		}
	}
	return page, paths[len(paths)-1], f.remember(ctx, read)
}
