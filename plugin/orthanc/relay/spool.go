package relay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"
)

// recordSize is the length of a record, which is an Orthanc ID and a newline.
// All have one length, so that a torn write cannot spoil the records after it.
const recordSize = 45

var wholeRecord = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{8}){4}\n$`)

const (
	// syncDelay is how long a record waits to be flushed to disk, so that one fsync serves a burst of deletions.
	syncDelay = 100 * time.Millisecond
	// spoolBatch is the most records that one call of drain sends.
	spoolBatch = 200
)

// spool is a file of the deleted instances that JetStream has yet to
// acknowledge. It is emptied when all are sent; a restart before that repeats some.
type spool struct {
	file *os.File

	// sent is the offset of the first record that is not acknowledged. Only drain uses it.
	sent int64

	// mu guards the fields below.
	mu sync.Mutex
	// size is the offset at which the next record is written.
	size int64
	// syncDue tells that a call of sync is scheduled.
	syncDue bool
	// syncErr is the error of a sync that drain has not yet reported.
	syncErr error
}

func openSpool(dir string) (*spool, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, "akin-deletions"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	// A crash may have left part of a record at the end. The next record overwrites it.
	tornBytes := info.Size() % recordSize
	return &spool{file: file, size: info.Size() - tornBytes}, nil
}

// add appends a record, which then survives the end of the process. It does not wait for the disk, because slow
// callbacks queue up in Orthanc, which drops those that are still queued when it stops.
func (s *spool) add(id string) error {
	record := []byte(id + "\n")
	if !wholeRecord.Match(record) {
		return fmt.Errorf("%q is not an Orthanc ID", id)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.file.WriteAt(record, s.size); err != nil {
		return err
	}
	s.size += recordSize
	if !s.syncDue {
		s.syncDue = true
		time.AfterFunc(syncDelay, s.sync)
	}
	return nil
}

// sync flushes the file to disk. It leaves any error for the next drain to report.
func (s *spool) sync() {
	s.mu.Lock()
	s.syncDue = false
	s.mu.Unlock()
	if err := s.file.Sync(); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.syncErr = err
	}
}

// drain hands a batch of IDs to send, and forgets each that it accepts. It
// tells whether more are waiting. Only one goroutine may call it.
func (s *spool) drain(send func(id string) error) (more bool, err error) {
	s.mu.Lock()
	unsentBytes := s.size - s.sent
	syncErr := s.syncErr
	s.syncErr = nil
	s.mu.Unlock()
	if syncErr != nil {
		return false, syncErr
	}
	if unsentBytes == 0 {
		return false, nil
	}

	batch := make([]byte, min(unsentBytes, spoolBatch*recordSize))
	if _, err := s.file.ReadAt(batch, s.sent); err != nil {
		return false, err
	}
	for record := range slices.Chunk(batch, recordSize) {
		// A power failure can leave a record of zeros, which is skipped.
		if wholeRecord.Match(record) {
			id := string(record[:recordSize-1])
			if err := send(id); err != nil {
				return false, err
			}
		}
		s.sent += recordSize
	}
	return s.truncateIfAllSent()
}

// truncateIfAllSent empties the file, unless it has records that are not sent. It tells whether it has.
func (s *spool) truncateIfAllSent() (more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sent < s.size {
		return true, nil
	}
	if err := s.file.Truncate(0); err != nil {
		return false, err
	}
	s.sent = 0
	s.size = 0
	return false, nil
}

func (s *spool) close() error {
	syncErr := s.file.Sync()
	closeErr := s.file.Close()
	return errors.Join(syncErr, closeErr)
}
