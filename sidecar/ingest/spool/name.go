package spool

import (
	"fmt"
	"math/rand/v2"
	"path"
	"time"
)

// nameFormat is the last part of an object's name, ARCHIVE/STAMP.dcm. The stamp is the time of arrival in nanoseconds,
// but it always grows, even if the clock is set back.
const nameFormat = "%016x.dcm"

func (s *Spool) newName(archive string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The digits below a millisecond are random, to keep the names of two nodes apart.
	now := time.Now().Truncate(time.Millisecond).Add(-rand.N(time.Millisecond))
	s.lastStamp = max(s.lastStamp+1, now.UnixNano())
	return archive + "/" + fmt.Sprintf(nameFormat, s.lastStamp)
}

// stampOf returns the stamp in an object's name. It fails for a file that Akin did not write.
func stampOf(name string) (stamp int64, ok bool) {
	_, err := fmt.Sscanf(path.Base(name), nameFormat, &stamp)
	return stamp, err == nil
}
