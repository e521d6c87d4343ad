package ingest

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"example.com/akin/sidecar/archive"
)

const (
	// speedWindow is the time over which a backfill's speed is averaged.
	speedWindow = time.Minute
	// speedLifetime is the age above which a speed says nothing, because nobody works on the backfill.
	speedLifetime = 30 * time.Second
	// estimateEvery is how often an archive is asked for its size, and estimateTimeout how long that may take.
	estimateEvery   = time.Minute
	estimateTimeout = 5 * time.Second
)

// Measurement is what is known of a backfill beyond its finished pages. It is stored as JSON.
type Measurement struct {
	// PageListed counts the instances of the unfinished page, and PageChecked those of them that are dealt with.
	PageListed  int64 `json:"page_listed,omitempty"`
	PageChecked int64 `json:"page_checked,omitempty"`
	// Total is about how many instances the whole listing has. It is 0 if that is not known.
	Total int64 `json:"total,omitempty"`
	// Speed is how many instances were checked in a second, in the time before At.
	Speed float64   `json:"speed,omitempty"`
	At    time.Time `json:"at"`
}

// Seen counts the instances that the archive has listed so far.
func (b *Backfill) Seen() int64 { return b.Listed + b.Measured.PageListed }

// Checked counts the instances that are dealt with, whether Akin had them already or fetched them.
func (b *Backfill) Checked() int64 { return b.Listed + b.Measured.PageChecked }

// Total returns about how many instances there are to check in all, or 0 if that is not known.
func (b *Backfill) Total() int64 {
	switch {
	case b.Done:
		return b.Listed
	case b.Measured.Total < b.Seen():
		return 0
	}
	return b.Measured.Total
}

// Speed returns how many instances are checked in a second at present.
func (b *Backfill) Speed() float64 {
	if !b.running() || time.Since(b.Measured.At) > speedLifetime {
		return 0
	}
	return b.Measured.Speed
}

// SecondsLeft returns how long the rest would take at the present speed, or 0 if that is not known.
func (b *Backfill) SecondsLeft() float64 {
	speed := b.Speed()
	if speed == 0 || b.Total() == 0 {
		return 0
	}
	return math.Ceil(float64(b.Total()-b.Checked()) / speed)
}

// pageTally counts the work on one page of a listing, and may be read meanwhile.
type pageTally struct {
	// listing is nil until the archive has answered.
	listing atomic.Pointer[pageListing]
	// checked counts the instances that are dealt with, and fetched those of them that were new to Akin.
	checked, fetched atomic.Int64
}

// pageListing is the size of a page, and the cursor of the next.
type pageListing struct {
	instances int64
	next      string
}

// backfillMeter measures the speed of a backfill and estimates its total, from page to page.
type backfillMeter struct {
	archive archive.Archive
	// job is the start of the backfill that is being measured.
	job time.Time
	// readings are those within the speed's window, oldest first.
	readings    []checkedAt
	estimatedAt time.Time
}

type checkedAt struct {
	checked int64
	at      time.Time
}

// reset forgets what has been measured, so that neither a pause nor an earlier rate counts toward the speed.
func (m *backfillMeter) reset() { *m = backfillMeter{archive: m.archive} }

// measure brings a job's measurement up to date with the work on its present page.
func (m *backfillMeter) measure(ctx context.Context, job *Backfill, tally *pageTally) {
	if !m.job.Equal(job.StartedAt) {
		m.reset()
		m.job = job.StartedAt
	}
	measured := &job.Measured
	if listing := tally.listing.Load(); listing != nil {
		measured.PageListed = listing.instances
		// A page that was interrupted is done again from its start, which must not set the count back.
		measured.PageChecked = min(max(measured.PageChecked, tally.checked.Load()), listing.instances)
		m.estimateTotal(ctx, job, listing.next)
	}
	measured.At = time.Now().UTC()
	measured.Speed = m.speedAfter(checkedAt{checked: job.Checked(), at: time.Now()})
}

// speedAfter adds a reading, and returns the instances checked in a second.
func (m *backfillMeter) speedAfter(latest checkedAt) float64 {
	m.readings = append(m.readings, latest)
	for latest.at.Sub(m.readings[0].at) > speedWindow {
		m.readings = m.readings[1:]
	}
	oldest := m.readings[0]
	if latest.checked <= oldest.checked || !latest.at.After(oldest.at) {
		return 0
	}
	return float64(latest.checked-oldest.checked) / latest.at.Sub(oldest.at).Seconds()
}

// estimateTotal scales the instances seen so far by the share of the archive that lies before the next page.
func (m *backfillMeter) estimateTotal(ctx context.Context, job *Backfill, next string) {
	if next == "" {
		job.Measured.Total = job.Seen()
		return
	}
	sized, knowsItsSize := m.archive.(archive.Sized)
	if !knowsItsSize || time.Since(m.estimatedAt) < estimateEvery {
		return
	}
	m.estimatedAt = time.Now()
	ctx, cancel := context.WithTimeout(ctx, estimateTimeout)
	defer cancel()
	share, err := sized.ShareBefore(ctx, next)
	if err != nil || share == 0 {
		// The backfill does not depend on the estimate.
		return
	}
	// The studies of some dates are not spread evenly over a listing, so its start says nothing about the rest.
	if share == 1 || !job.hasDates() {
		job.Measured.Total = int64(math.Round(float64(job.Seen()) / share))
	}
}
