package service

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// These are the files and folders in a data folder, besides the database and the blobs.
const (
	lockFile     = "lock"
	tokenFile    = "admin-token"
	addressFile  = "server.json"
	streamFolder = "nats"
)

// Transient lists the folders that no backup needs. They hold only events, and reconciliation makes up for those.
var Transient = []string{streamFolder}

// ErrInUse tells that another process has the data folder open.
var ErrInUse = errors.New("another Akin process is using the data folder")

// Exists tells whether a folder holds an installation.
func Exists(data string) bool {
	_, err := os.Stat(filepath.Join(data, store.FileName))
	return err == nil
}

// smallestDatabase is the size of SQLite's smallest page, in bytes. A shorter file holds no database.
const smallestDatabase = 512

// signsOfUse are the folders that Akin fills only once it has a database.
var signsOfUse = []string{record.WorkingCopyFolder, spool.FolderName, streamFolder}

// CheckDatabaseNotLost returns an error if a data folder has been used, but its database is missing or empty.
// To open it as a new installation would hide the loss of people's work, and let forgotten patients back in.
func CheckDatabaseNotLost(data string) error {
	path := filepath.Join(data, store.FileName)
	state := "empty"
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		state = "missing"
	case err != nil:
		return err
	case info.Size() >= smallestDatabase:
		return nil
	}
	for _, folder := range signsOfUse {
		entries, _ := os.ReadDir(filepath.Join(data, folder))
		if len(entries) > 0 {
			const message = "the database %s is %s, though %s/ beside it shows that the folder has been used; " +
				"move the data folder aside, and then run `akin restore` or start anew"
			return fmt.Errorf(message, path, state, folder)
		}
	}
	return nil
}

// lockFolder takes the lock of a data folder, or returns [ErrInUse]. It does not wait.
func lockFolder(data string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(data, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, data)
	}
	if !locked {
		return nil, fmt.Errorf("%w: %s", ErrInUse, data)
	}
	return lock, nil
}

// ServerRunning tells whether the server that has left its address in the data folder has not been killed since.
// A node of a cluster locks no folder, so its address alone counts.
func ServerRunning(cfg *config.Config) bool {
	if _, err := FindServer(cfg.Data); err != nil {
		return false
	}
	if cfg.Clustered() {
		return true
	}
	lock, err := lockFolder(cfg.Data)
	if err == nil {
		_ = lock.Close()
	}
	return errors.Is(err, ErrInUse)
}

// claimFolder makes a data folder if need be, and locks it for this process to write in.
func claimFolder(data string) (*flock.Flock, error) {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}

	// Root must not create even the lock file in another user's folder. If that file exists, root tries the lock
	// before it is refused: after ErrInUse, it can still go on as a client of the server that has the folder.
	ownerErr := CheckOwner(data)
	if ownerErr != nil {
		if _, err := os.Stat(filepath.Join(data, lockFile)); err != nil {
			return nil, ownerErr
		}
	}
	lock, err := lockFolder(data)
	if err != nil {
		return nil, err
	}
	if ownerErr != nil {
		return nil, errors.Join(ownerErr, lock.Close())
	}

	// A server that was killed has left its address behind.
	_ = os.Remove(filepath.Join(data, addressFile))
	return lock, nil
}

// CheckOwner keeps root from writing in another user's data folder, since that user could not open root's files.
// Once the folder has a database, it belongs to the user who owns that.
func CheckOwner(data string) error {
	const root = 0
	if os.Geteuid() != root {
		return nil
	}
	info, err := os.Stat(filepath.Join(data, store.FileName))
	if err != nil {
		info, err = os.Stat(data)
	}
	if err != nil || ownerID(info) == root {
		return nil
	}
	const message = "%s belongs to user %d, who could not open what root writes there; run `sudo -u '#%[2]d' akin …`"
	return fmt.Errorf(message, data, ownerID(info))
}
