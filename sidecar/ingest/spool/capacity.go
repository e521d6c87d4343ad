package spool

import "example.com/akin/sidecar/ingest/intake"

// These are the most bytes of the disk that must stay free. On a small disk, a share of its size is enough.
const (
	maxReserve = 256 << 20
	// maxReserveFromUnused applies to the objects that Akin has no use for.
	maxReserveFromUnused = 10 << 30
)

// usesClass tells whether Akin has a use for the objects of a SOP class.
func (s *Spool) usesClass(class string) bool {
	usesText := s.cfg.ReportText.StructuredReports && intake.MayHaveText(class)
	return usesText || s.cfg.Intake.Screen(class) == nil
}

// checkCapacity returns a [Full] if there is no room for an object of a SOP class.
// It refuses well before the disk is full, so that the database and NATS can still work to empty the spool.
// Objects of no use to Akin are refused sooner, and so never crowd out the rest.
func (s *Spool) checkCapacity(class string) error {
	free, total := s.shelf.Room()
	limit := s.cfg.DICOM.SpoolMB << 20
	reserve := min(maxReserve, total/20)
	if !s.usesClass(class) {
		limit /= 2
		reserve = min(maxReserveFromUnused, total/5)
	}
	switch {
	case free < reserve:
		return Full("the disk is nearly full")
	case s.usedBytes.Load() >= limit:
		return Full("the spool is full (dicom.spool_mb)")
	case s.queueLength() >= s.cfg.DICOM.Queue:
		return Full("too many objects wait for NATS (dicom.queue)")
	}
	return nil
}
