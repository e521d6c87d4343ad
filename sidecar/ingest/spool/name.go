package spool

import (
	"fmt"
	"math/rand/v2"
	"path"
	"time"
)

// An object's name is ARCHIVE/STAMP and one of these endings. The stamp is the time of arrival in nanoseconds, but it
// always grows, even if the clock is set back. The name tells of a restricted sender, so that a crash cannot lose that.
const (
	stampFormat      = "%016x"
	usualEnding      = ".dcm"
	restrictedEnding = ".restricted.dcm"
)

func (s *Spool) newName(push Push) string {
	ending := usualEnding
	if push.Restricted {
		ending = restrictedEnding
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The digits below a millisecond are random, to keep the names of two nodes apart.
	now := time.Now().Truncate(time.Millisecond).Add(-rand.N(time.Millisecond))
	s.lastStamp = max(s.lastStamp+1, now.UnixNano())
	return push.Archive + "/" + fmt.Sprintf(stampFormat, s.lastStamp) + ending
}

// stampOf returns the stamp in an object's name. It fails for a file that Akin did not write.
func stampOf(name string) (stamp int64, ok bool) {
	var ending string
	_, err := fmt.Sscanf(path.Base(name), stampFormat+"%s", &stamp, &ending)
	return stamp, err == nil && (ending == usualEnding || ending == restrictedEnding)
}
