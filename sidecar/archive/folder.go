package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/blob"
)

// ReportFolder is where a folder archive gets its reports, a subfolder for each study.
const ReportFolder = "akin-reports"

// folder is a tree of DICOM files. Events carry no path, so it remembers which file holds which instance.
type folder struct {
	root string
	// builtIn means that Akin creates the folder itself, so it cannot be a share that is not mounted.
	builtIn bool
	// notes has a [fileRecord] under each path, the firstScanNote and the unscannedNote.
	notes store.Notes

	// These fields are a copy of the notes in memory. Use them through withRecords.
	mu            sync.Mutex
	files         map[string]fileRecord // by path below root; nil until loaded
	pathsByUID    map[string][]string   // by SOP Instance UID, oldest first
	reportPaths   map[string][]string   // of the files of modality SR, by Study Instance UID
	firstScanDone bool
	unscanned     []string // the paths that have been inaccessible ever since first contact

	// Only Poll uses these fields.
	lastChanged  map[string]fileStamp // the paths that differed from their records at the last poll
	inaccessible map[string]error     // the paths that were last delivered as inaccessible
}

// firstScanNote is the key of the note which says that the files present at first contact are recorded.
// unscannedNote is that of the paths below which they are not. Neither can clash with the path of a file.
const (
	firstScanNote = "."
	unscannedNote = "./unscanned"
)

// fileStamp changes when a file does. The zero value means that there is no file.
type fileStamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// fileRecord is what is known of a path. It has no UIDs if the file is unreadable or has not been read yet.
// The zero value means that there is no file.
type fileRecord struct {
	fileStamp
	event.Instance
	Modality string `json:"modality,omitempty"`
	Date     string `json:"date,omitempty"`
	// FailedLive tells that the file arrived after first contact, and could not be read then.
	FailedLive bool `json:"failed_live,omitempty"`
}

// withRecords calls use with the mutex held and the records loaded.
func (f *folder) withRecords(ctx context.Context, use func()) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files == nil {
		if err := f.loadRecords(ctx); err != nil {
			f.files = nil
			return err
		}
	}
	use()
	return nil
}

func (f *folder) loadRecords(ctx context.Context) error {
	f.files = map[string]fileRecord{}
	f.pathsByUID = map[string][]string{}
	f.reportPaths = map[string][]string{}
	return f.notes.Each(ctx, func(path string, value []byte) error {
		switch path {
		case firstScanNote:
			f.firstScanDone = true
			return nil
		case unscannedNote:
			return json.Unmarshal(value, &f.unscanned)
		}
		var record fileRecord
		if err := json.Unmarshal(value, &record); err != nil {
			return err
		}
		f.setRecord(path, record)
		return nil
	})
}

// setRecord changes the record of a path in memory only. The zero record forgets the path.
func (f *folder) setRecord(path string, record fileRecord) {
	old := f.files[path]
	removePath(f.pathsByUID, old.SOPInstanceUID, path)
	removePath(f.reportPaths, old.StudyInstanceUID, path)
	if record == (fileRecord{}) {
		delete(f.files, path)
		return
	}
	f.files[path] = record
	uid := record.SOPInstanceUID
	if uid != "" {
		f.pathsByUID[uid] = append(f.pathsByUID[uid], path)
	}
	if record.Modality == reportModality {
		f.reportPaths[record.StudyInstanceUID] = append(f.reportPaths[record.StudyInstanceUID], path)
	}
}

// removePath removes a path from those that an index has for a UID.
func removePath(index map[string][]string, uid, path string) {
	index[uid] = slices.DeleteFunc(index[uid], func(p string) bool { return p == path })
	if len(index[uid]) == 0 {
		delete(index, uid)
	}
}

// saveRecords changes the records of some paths. The notes change first, since a caller that tries again after a
// failure would skip a record that it finds in memory.
func (f *folder) saveRecords(ctx context.Context, records map[string]fileRecord) error {
	updates := map[string]any{}
	for path, record := range records {
		if record == (fileRecord{}) {
			updates[path] = nil // This deletes the note.
		} else {
			updates[path] = record
		}
	}
	if err := f.notes.Put(ctx, updates); err != nil {
		return err
	}
	return f.withRecords(ctx, func() {
		for path, record := range records {
			f.setRecord(path, record)
		}
	})
}

// Ping implements [Archive]. It fails for an empty folder that held several files, which is probably a share
// that is not mounted. Otherwise all its images would seem to have been deleted.
func (f *folder) Ping(ctx context.Context) error {
	if f.builtIn {
		return os.MkdirAll(f.root, 0o700)
	}
	dir, err := os.Open(f.root)
	if err != nil {
		return err
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	if !errors.Is(err, io.EOF) {
		return err
	}
	var known int
	if err := f.withRecords(ctx, func() { known = len(f.files) }); err != nil {
		return err
	}
	if known <= 1 {
		return nil
	}
	return fmt.Errorf("%s is empty, but held %d files; is it mounted?", f.root, known)
}

// pathOf returns the path of the latest file that holds an instance.
func (f *folder) pathOf(ctx context.Context, i event.Instance) (string, error) {
	var paths []string
	if err := f.withRecords(ctx, func() { paths = slices.Clone(f.pathsByUID[i.SOPInstanceUID]) }); err != nil {
		return "", err
	}
	for _, path := range slices.Backward(paths) {
		path = filepath.Join(f.root, path)
		_, err := os.Stat(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return path, withoutPath(err)
		}
	}
	return f.storedReportPath(ctx, i)
}

// Holds implements [Archive]. It answers from the records and not from the disk,
// where a file that is being moved is missing for a moment. Only the files below [ReportFolder] have no records.
func (f *folder) Holds(ctx context.Context, i event.Instance) (holds bool, err error) {
	err = f.withRecords(ctx, func() { holds = len(f.pathsByUID[i.SOPInstanceUID]) > 0 })
	if holds || err != nil {
		return holds, err
	}
	_, err = f.storedReportPath(ctx, i)
	if errors.Is(err, ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

// Fetch implements [Archive].
func (f *folder) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	path, err := f.pathOf(ctx, i)
	if err != nil {
		return nil, err
	}
	data, err := intake.ReadFile(path)
	return data, withoutPath(err)
}

// withoutPath keeps a file's name out of logs, since people name folders after patients.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Store implements [Archive]. It writes below [ReportFolder].
func (f *folder) Store(ctx context.Context, object []byte) error {
	return f.write(ctx, ReportFolder, object)
}

// write puts an object below a subfolder, in a folder for its study.
func (f *folder) write(ctx context.Context, subfolder string, object []byte) error {
	parsed, err := dicomio.Parse(object)
	if err != nil {
		return err
	}
	study := parsed.Text(tag.StudyInstanceUID)
	uid := parsed.Text(tag.SOPInstanceUID)
	if !dicomio.SafeUID(study) || !dicomio.SafeUID(uid) {
		return errors.New("the object's study or instance UID is malformed")
	}
	if err := f.Ping(ctx); err != nil {
		return err
	}
	return blob.WriteFile(filepath.Join(f.root, subfolder, study, uid+".dcm"), object, 0o640)
}
