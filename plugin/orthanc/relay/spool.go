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

// A record is an Orthanc ID and a newline. All have one length, so that a torn
// write cannot spoil the records after it.
const recordSize = 45

var wholeRecord = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{8}){4}\n$`)

const (
	syncDelay  = 100 * time.Millisecond
	spoolBatch = 200
)

// spool is a file of the deleted instances that JetStream has yet to
// acknowledge. It is emptied when all are sent; a restart before that repeats some.
type spool struct {
	file *os.File

	mu         sync.Mutex
	sent, size int64
	syncDue    bool
	syncErr    error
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
	return &spool{file: file, size: info.Size() - info.Size()%recordSize}, nil
}

// add returns once the record would outlive the process. It does not wait for
// the disk: Orthanc drops the callbacks that are still queued when it stops.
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

// sync leaves its error for the next drain to report.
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
	batch := make([]byte, min(s.size-s.sent, spoolBatch*recordSize))
	err, s.syncErr = s.syncErr, nil
	s.mu.Unlock()
	if len(batch) == 0 || err != nil {
		return false, err
	}
	if _, err := s.file.ReadAt(batch, s.sent); err != nil {
		return false, err
	}
	for record := range slices.Chunk(batch, recordSize) {
		if wholeRecord.Match(record) { // a power failure can leave zeros
			if err := send(string(record[:recordSize-1])); err != nil {
				return false, err
			}
		}
		s.sent += recordSize
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sent < s.size {
		return true, nil
	}
	if err := s.file.Truncate(0); err != nil {
		return false, err
	}
	s.sent, s.size = 0, 0
	return false, nil
}

func (s *spool) close() error { return errors.Join(s.file.Sync(), s.file.Close()) }
