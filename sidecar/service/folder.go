package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"example.com/akin/sidecar/store"
)

// The files of a data folder, besides the blobs.
const (
	lockFile     = "lock"
	tokenFile    = "admin-token"
	addressFile  = "server.json"
	streamFolder = "nats"
)

// Transient lists the folders that no backup needs. What the events in them tell of, reconciliation finds.
var Transient = []string{streamFolder}

// ErrInUse tells that another process has the data folder open.
var ErrInUse = errors.New("another Akin process is using the data folder")

// Exists tells whether a folder holds an installation.
func Exists(data string) bool {
	_, err := os.Stat(filepath.Join(data, store.FileName))
	return err == nil
}

func lockFolder(data string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(data, lockFile))
	if locked, err := lock.TryLock(); !locked {
		return nil, fmt.Errorf("%w: %s", cmp.Or(err, ErrInUse), data)
	}
	return lock, nil
}

// claimFolder makes a data folder if need be, and locks it for this process to write in.
func claimFolder(data string) (*flock.Flock, error) {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	foreign := CheckOwner(data)
	if _, err := os.Stat(filepath.Join(data, lockFile)); foreign != nil && err != nil {
		return nil, foreign
	}
	lock, err := lockFolder(data)
	if err != nil { // root too may go on as a client of the server that has it
		return nil, err
	}
	if foreign != nil {
		return nil, errors.Join(foreign, lock.Close())
	}
	_ = os.Remove(filepath.Join(data, addressFile)) // left by a server that was killed
	return lock, nil
}

// CheckOwner keeps root from writing in another user's data folder, where that user could not open what it leaves.
// The folder is of whoever owns its database, once it has one.
func CheckOwner(data string) error {
	info, err := os.Stat(filepath.Join(data, store.FileName))
	if err != nil {
		info, err = os.Stat(data)
	}
	if err != nil || os.Geteuid() != 0 || owner(info) == 0 {
		return nil
	}
	return fmt.Errorf("%s belongs to user %d, who could not open what root writes there; run `sudo -u '#%[2]d' akin …`", data, owner(info))
}
