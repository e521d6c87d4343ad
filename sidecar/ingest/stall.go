package ingest

import (
	"fmt"
	"sync"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/internal/background"
)

const (
	// stallActivity is the name under which events that keep failing show among an archive's faults.
	stallActivity = "indexing"
	// attemptsBeforeFault keeps a failure that passes within seconds from showing as a fault.
	attemptsBeforeFault = 3
	// redeliveryMargin is how late an event may come again before it is taken to have gone to another node.
	redeliveryMargin = 30 * time.Second
)

// stallFault shows as a fault the events that Akin tries again without end although the archive answers pings, as when
// its account may search but not retrieve. It goes by the event that failed last. It is safe for concurrent use.
type stallFault struct {
	monitor *background.Monitor

	mu sync.Mutex
	// sequence is the event's place in the stream.
	sequence uint64
	// expiry ends the fault if the event does not come again. It is nil while there is no fault.
	expiry *time.Timer
}

// show records the failure of an event that is to come again after a pause.
func (s *stallFault) show(sequence uint64, cause error, pause time.Duration) {
	fault := fmt.Errorf("events wait, and Akin tries them again: %w", cause)
	if remedy := archive.ConnectionRemedy(cause); remedy != "" {
		fault = fmt.Errorf("%w. Remedy: %s", fault, remedy)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry != nil {
		s.expiry.Stop()
	}
	s.sequence = sequence
	s.expiry = time.AfterFunc(pause+redeliveryMargin, func() { s.end(sequence) })
	s.monitor.Record(stallActivity, fault)
}

// end ends the fault if it goes by an event that is done with.
func (s *stallFault) end(sequence uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry == nil || s.sequence != sequence {
		return
	}
	s.expiry.Stop()
	s.expiry = nil
	s.monitor.Record(stallActivity, nil)
}
