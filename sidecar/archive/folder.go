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
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

// ReportFolder is where a folder archive gets its reports, a subfolder for each study.
const ReportFolder = "akin-reports"

// folder is a tree of DICOM files. Events carry no path, so it remembers which file holds which instance.
type folder struct {
	root    string
	builtIn bool        // Akin makes it, and it is no mount
	notes   store.Notes // a file for each path, and begunNote

	mu    sync.Mutex
	files map[string]file     // by path below root; nil until loaded from the notes
	paths map[string][]string // by SOP Instance UID
	begun bool

	unsettled map[string]stamp // what differed at the last poll
	closed    map[string]error // what it could not look into
}

// begunNote marks that the files present at first contact are noted. No file has its name.
const begunNote = "."

// stamp changes when a file does. The zero stamp is that of no file.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// file is what is known of a path. Without UIDs, it is unreadable or not read yet.
type file struct {
	stamp
	event.Instance
	Modality string `json:"modality,omitempty"`
	Date     string `json:"date,omitempty"`
}

// locked runs use with the notes loaded.
func (f *folder) locked(ctx context.Context, use func()) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files == nil {
		f.files, f.paths = map[string]file{}, map[string][]string{}
		err := f.notes.Each(ctx, func(path string, value []byte) error {
			if path == begunNote {
				f.begun = true
				return nil
			}
			var known file
			err := json.Unmarshal(value, &known)
			f.set(path, known)
			return err
		})
		if err != nil {
			f.files = nil
			return err
		}
	}
	use()
	return nil
}

// set notes a file in memory; the zero file forgets the path.
func (f *folder) set(path string, now file) {
	if uid := f.files[path].SOPInstanceUID; uid != "" {
		if f.paths[uid] = slices.DeleteFunc(f.paths[uid], func(p string) bool { return p == path }); len(f.paths[uid]) == 0 {
			delete(f.paths, uid)
		}
	}
	if f.files[path] = now; now == (file{}) {
		delete(f.files, path)
	} else if uid := now.SOPInstanceUID; uid != "" {
		f.paths[uid] = append(f.paths[uid], path)
	}
}

// Ping takes a folder that has lost all its files for one that is not mounted.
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
	if err := f.locked(ctx, func() { known = len(f.files) }); err != nil || known <= 1 {
		return err
	}
	return fmt.Errorf("%s is empty, but held %d files; is it mounted?", f.root, known)
}

// find returns the path of the latest file that holds an instance.
func (f *folder) find(ctx context.Context, uid string) (string, error) {
	var paths []string
	if err := f.locked(ctx, func() { paths = slices.Clone(f.paths[uid]) }); err != nil {
		return "", err
	}
	for _, path := range slices.Backward(paths) {
		path = filepath.Join(f.root, path)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, withoutPath(err)
		}
	}
	return "", ErrAbsent
}

// Holds answers from the notes: a file that is being moved is missing for a moment.
func (f *folder) Holds(ctx context.Context, i event.Instance) (holds bool, err error) {
	err = f.locked(ctx, func() { holds = len(f.paths[i.SOPInstanceUID]) > 0 })
	return holds, err
}

func (f *folder) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	path, err := f.find(ctx, i.SOPInstanceUID)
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

func (f *folder) Store(ctx context.Context, object []byte) error {
	return f.write(ctx, ReportFolder, object)
}

// write puts an object below a subfolder, in a folder for its study.
func (f *folder) write(ctx context.Context, subfolder string, object []byte) error {
	parsed, err := dicomio.Parse(object)
	if err != nil {
		return err
	}
	study, uid := parsed.Text(tag.StudyInstanceUID), parsed.Text(tag.SOPInstanceUID)
	if !dicomio.ValidUID(study) || !dicomio.ValidUID(uid) {
		return errors.New("the object's study or instance UID is malformed")
	}
	if err := f.Ping(ctx); err != nil {
		return err
	}
	return blob.WriteFile(filepath.Join(f.root, subfolder, study, uid+".dcm"), object, 0o640)
}
