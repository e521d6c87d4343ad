package service

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// WorkFolder is a temporary folder that is locked for as long as its process uses it.
// So one that a killed process has left behind can be told from one that is in use.
type WorkFolder struct {
	Path string
	lock *flock.Flock
}

// NewWorkFolder makes a folder in parent, with a name that starts with prefix.
func NewWorkFolder(parent, prefix string) (*WorkFolder, error) {
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	// On a file system without locks the folder is still of use. Nobody can lock it, and so nobody removes it.
	lock := flock.New(filepath.Join(path, lockFile))
	_, _ = lock.TryLock()
	return &WorkFolder{Path: path, lock: lock}, nil
}

// Close removes the folder with all that it holds.
func (f *WorkFolder) Close() error {
	unlockErr := f.lock.Close()
	return errors.Join(unlockErr, os.RemoveAll(f.Path))
}

// RemoveAbandonedWorkFolders removes the work folders with a prefix that no process is using.
// It passes over those that this user may not open or remove.
func RemoveAbandonedWorkFolders(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		lock, err := lockFolder(path)
		if err == nil {
			abandoned := WorkFolder{Path: path, lock: lock}
			_ = abandoned.Close()
		}
	}
}
