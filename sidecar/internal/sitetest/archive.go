package sitetest

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
)

// Archive is an [archive.Archive] in memory. An object replaces any earlier one with its UID.
type Archive struct {
	// Refusal, if set, is the answer to every attempt to store an object.
	Refusal error

	mu      sync.Mutex
	objects map[string]object
	fetches int
}

type object struct {
	name event.Instance
	file []byte
}

// Ping implements [archive.Archive].
func (a *Archive) Ping(context.Context) error { return nil }

// Holds implements [archive.Archive].
func (a *Archive) Holds(_ context.Context, instance event.Instance) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, held := a.objects[instance.SOPInstanceUID]
	return held, nil
}

// Fetch implements [archive.Archive].
func (a *Archive) Fetch(_ context.Context, instance event.Instance) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fetches++
	found, held := a.objects[instance.SOPInstanceUID]
	if !held {
		return nil, archive.ErrAbsent
	}
	return found.file, nil
}

// Store implements [archive.Archive].
func (a *Archive) Store(_ context.Context, file []byte) error {
	if a.Refusal != nil {
		return a.Refusal
	}
	parsed, err := dicomio.Parse(file)
	if err != nil {
		return err
	}
	a.Put(intake.Name(parsed.Dataset), file)
	return nil
}

// ReportsIn implements [archive.Archive].
func (a *Archive) ReportsIn(_ context.Context, studyUID string) ([]event.Instance, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var reports []event.Instance
	for _, uid := range slices.Sorted(maps.Keys(a.objects)) {
		stored := a.objects[uid]
		if stored.name.StudyInstanceUID != studyUID {
			continue
		}
		parsed, err := dicomio.Parse(stored.file)
		if err == nil && parsed.Text(tag.Modality) == "SR" {
			reports = append(reports, stored.name)
		}
	}
	return reports, nil
}

// Put stores any bytes under some UIDs.
func (a *Archive) Put(name event.Instance, file []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.objects == nil {
		a.objects = map[string]object{}
	}
	a.objects[name.SOPInstanceUID] = object{name, file}
}

// List implements [archive.Archive]. It lists everything on one page.
func (a *Archive) List(context.Context, archive.Scope, string) (page archive.Changes, next string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, uid := range slices.Sorted(maps.Keys(a.objects)) {
		page.Stored = append(page.Stored, a.objects[uid].name)
	}
	return page, "", nil
}

// Delete removes an object.
func (a *Archive) Delete(uid string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.objects, uid)
}

// Len returns the number of objects.
func (a *Archive) Len() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.objects)
}

// Fetches returns how often an object has been asked for.
func (a *Archive) Fetches() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.fetches
}
