package archive

import (
	"context"
	"slices"
)

// Each page of a folder's listing sorts all the remaining paths, so a large folder gets larger pages.
const (
	minFilesPerPage = 200
	pagesPerListing = 100
)

// List implements [Archive]. It goes through the recorded files in the order of their paths,
// and reads those that have not been read yet. Its cursor is the last path that was listed.
func (f *folder) List(ctx context.Context, scope Scope, cursor string) (Changes, string, error) {
	if err := f.Ping(ctx); err != nil {
		return Changes{}, "", err
	}
	paths, records, err := f.recordsAfter(ctx, cursor)
	if err != nil || len(paths) == 0 {
		return Changes{}, "", err
	}
	page := Changes{Unreadable: map[string]error{}}
	newlyRead := map[string]fileRecord{}
	for _, path := range paths {
		record := records[path]
		if record.SOPInstanceUID == "" {
			err := f.readRecord(path, &record)
			page.Unreadable[path] = err
			if err != nil {
				continue
			}
			newlyRead[path] = record
		}
		if scope.hasModality(record.Modality) && scope.hasDate(record.Date) {
			page.Stored = append(page.Stored, record.Instance)
		}
	}
	return page, paths[len(paths)-1], f.saveRecords(ctx, newlyRead)
}

// ShareBefore implements [Sized]. It goes by the number of files.
func (f *folder) ShareBefore(ctx context.Context, cursor string) (float64, error) {
	var passed, all int
	err := f.withRecords(ctx, func() {
		all = len(f.files)
		for path := range f.files {
			if path <= cursor {
				passed++
			}
		}
	})
	return float64(passed) / float64(max(all, 1)), err
}

// recordsAfter returns the sorted paths of the page that follows a cursor, and a copy of their records.
func (f *folder) recordsAfter(ctx context.Context, cursor string) ([]string, map[string]fileRecord, error) {
	var paths []string
	records := map[string]fileRecord{}
	err := f.withRecords(ctx, func() {
		for path := range f.files {
			if path > cursor {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		pageSize := max(minFilesPerPage, len(f.files)/pagesPerListing)
		paths = paths[:min(len(paths), pageSize)]
		for _, path := range paths {
			records[path] = f.files[path]
		}
	})
	return paths, records, err
}
