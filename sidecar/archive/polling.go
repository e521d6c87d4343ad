package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc64"
	"maps"
	"slices"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/store"
)

const (
	// maxStudiesPolledWhole is the size of archive up to which all studies are polled, whatever their dates.
	maxStudiesPolledWhole = 1000
	// pollsPerFullScan spaces the full scans: at most one poll in so many is one,
	// and they take at most that share of the time.
	pollsPerFullScan = 20
	// windowNote is the key of the note that holds the [pollWindow]. It cannot clash with a study's UID.
	windowNote = "watch"
)

// poller is a [Feed] for an archive that can only be queried.
//
// A study is never assumed to be complete. Each poll asks for the studies in the [pollWindow], and lists the
// instances of those that are new or whose count of instances has changed. Now and then a poll is a full scan,
// which also works round a silent cap on answers, and lists every study in the window, whatever its count.
type poller struct {
	lister *queryLister
	cfg    *config.Archive
	// notes has a [knownStudy] under the UID of each study in the window, and the windowNote.
	notes store.Notes

	nextFullScan time.Time
	// refusesWhole tells that the archive refused a query as too broad when it was last scanned whole.
	refusesWhole bool
}

// pollWindow is the range of study dates that is polled.
type pollWindow struct {
	// From is the earliest study date, or "" while the archive is small. It never moves
	// back, since the old studies that entered the window would be mistaken for new ones.
	From string `json:"from"`
}

// knownStudy is what the last poll saw of a study.
type knownStudy struct {
	Date  string `json:"date"`
	Count int    `json:"count"`
	// Modalities shows a change that leaves the count as it was, as when a rejection note takes an image's place.
	Modalities string `json:"modalities,omitempty"`
	// Instances holds a checksum of each SOP Instance UID that has been seen.
	Instances []uint64 `json:"instances"`
}

var (
	errTooManyStudies = errors.New("the archive is too large to watch whole")
	checksumTable     = crc64.MakeTable(crc64.ECMA)
)

// Poll implements [Feed].
func (p *poller) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	var savedWindow pollWindow
	polledBefore, err := p.notes.Get(ctx, windowNote, &savedWindow)
	if err != nil {
		return 0, err
	}
	firstContact := !polledBefore
	start := time.Now()
	fullScan := firstContact || start.After(p.nextFullScan)

	window := savedWindow
	earliestRecentDate := start.AddDate(0, 0, -p.cfg.PollDays).Format(dateLayout)
	if window.From != "" {
		window.From = max(window.From, earliestRecentDate)
	}
	polled := window
	if p.refusesWhole && !fullScan {
		// Listing such an archive whole takes a hundred queries or more, so that is left to the full scans.
		polled.From = max(window.From, earliestRecentDate)
	}
	var gaps Changes
	studies, err := p.studiesInWindow(ctx, polled, fullScan, &gaps)
	if errors.Is(err, errTooManyStudies) {
		window.From = earliestRecentDate
		studies, err = p.studiesInWindow(ctx, window, fullScan, &gaps)
	}
	if err != nil {
		return 0, err
	}

	deliverNew := func(instances []event.Instance) error {
		if firstContact {
			// These were there before Akin, so they are left to the backfill.
			return nil
		}
		return deliver(Changes{Stored: instances})
	}
	// A study that the archive cannot answer for must not keep the others from being polled.
	var studyErr error
	for _, study := range studies {
		err := p.pollStudy(ctx, study, fullScan, &gaps, deliverNew)
		if isOutage(err) {
			return 0, err
		}
		if err != nil {
			studyErr = err
		}
	}

	if firstContact || len(gaps.Incomplete) > 0 || len(gaps.LeftOut) > 0 {
		gaps.Unseen = firstContact
		if err := deliver(gaps); err != nil {
			return 0, err
		}
	}
	if firstContact || window != savedWindow {
		if err := p.saveWindow(ctx, window); err != nil {
			return 0, err
		}
	}
	interval := p.cfg.PollEvery.Duration
	if fullScan {
		p.nextFullScan = time.Now().Add(pollsPerFullScan * max(time.Since(start), interval))
	}
	return interval, studyErr
}

// studiesInWindow returns the studies to poll, or errTooManyStudies if the window needs a first date.
// Between full scans, it splits a query only if the archive reports a cap.
func (p *poller) studiesInWindow(
	ctx context.Context, window pollWindow, fullScan bool, gaps *Changes,
) ([]attributes, error) {
	walk := newStudyWalk(Scope{From: window.From})
	if !fullScan {
		// No answer is this large, so none is suspected of a silent cap.
		walk.LargestAnswer = maxMatches + 1
	}
	byUID := map[string]attributes{}
	for !walk.done() {
		studies, err := p.lister.findStudies(ctx, walk, walk.pop(), gaps)
		if err != nil {
			return nil, err
		}
		for _, study := range studies {
			byUID[study[tag.StudyInstanceUID]] = study
		}
		knownSize := len(byUID)
		if fullScan {
			knownSize = max(knownSize, walk.LargestAnswer)
		}
		if window.From == "" && knownSize > maxStudiesPolledWhole {
			return nil, errTooManyStudies
		}
	}
	if window.From == "" {
		p.refusesWhole = walk.metRefusal
	}
	return slices.Collect(maps.Values(byUID)), nil
}

// pollStudy delivers the instances of a study that no earlier poll has seen, and then remembers them.
func (p *poller) pollStudy(
	ctx context.Context, study attributes, fullScan bool, gaps *Changes, deliverNew func([]event.Instance) error,
) error {
	uid := study[tag.StudyInstanceUID]
	date := study[tag.StudyDate]
	count := study.number(tag.NumberOfStudyRelatedInstances)
	var known knownStudy
	seenBefore, err := p.notes.Get(ctx, uid, &known)
	if err != nil {
		return err
	}
	modalities := study[tag.ModalitiesInStudy]
	looksUnchanged := seenBefore && count == known.Count && modalities == known.Modalities
	// If the archive gives no count, the studies of today and yesterday are listed at every poll.
	yesterday := time.Now().AddDate(0, 0, -1).Format(dateLayout)
	mayGrowUnnoticed := count <= 0 && date >= yesterday
	if looksUnchanged && !mayGrowUnnoticed && !fullScan {
		return nil
	}

	var page Changes
	if err := p.lister.listInstances(ctx, Scope{ExceptModalities: intake.OtherModalities}, study, &page); err != nil {
		return fmt.Errorf("study %s: %w", uid, err)
	}
	gaps.Incomplete = append(gaps.Incomplete, page.Incomplete...)
	if !seenBefore || count != known.Count {
		for subject, cause := range page.LeftOut {
			gaps.leaveOut(subject, cause)
		}
	}
	var arrived []event.Instance
	var listed []uint64
	for _, instance := range page.Stored {
		checksum := crc64.Checksum([]byte(instance.SOPInstanceUID), checksumTable)
		listed = append(listed, checksum)
		if !slices.Contains(known.Instances, checksum) {
			arrived = append(arrived, instance)
			known.Instances = append(known.Instances, checksum)
		}
	}
	isNote := func(i event.Instance) bool { return i.SOPClassUID == intake.KeyObjectSelection }
	if slices.ContainsFunc(arrived, isNote) && len(page.Incomplete) == 0 {
		// The archive may have hidden what a note rejects. If the rejection is revoked, those instances are news again.
		known.Instances = listed
	}

	if len(arrived) > 0 {
		if err := deliverNew(arrived); err != nil {
			return err
		}
	} else if looksUnchanged && date == known.Date {
		return nil
	}
	known.Date = date
	known.Count = count
	known.Modalities = modalities
	return p.notes.Put(ctx, map[string]any{uid: known})
}

// saveWindow stores the window, and forgets the studies that are older than it.
func (p *poller) saveWindow(ctx context.Context, window pollWindow) error {
	updates := map[string]any{}
	err := p.notes.Each(ctx, func(uid string, value []byte) error {
		var known knownStudy
		if err := json.Unmarshal(value, &known); err != nil {
			return err
		}
		if known.Date < window.From {
			updates[uid] = nil // This deletes the note.
		}
		return nil
	})
	if err != nil {
		return err
	}
	updates[windowNote] = window
	return p.notes.Put(ctx, updates)
}
