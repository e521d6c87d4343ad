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
	// Preexisting tells that the study was there at first contact, and that its instances have not been listed yet.
	// Those of its first listing are left to the backfill, so that old images get no reports and are not routed.
	Preexisting bool `json:"preexisting,omitempty"`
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

	current := poll{firstContact: firstContact, fullScan: fullScan, gaps: &gaps, deliver: deliver}
	// A study that the archive cannot answer for must not keep the others from being polled.
	var studyErr error
	for _, study := range studies {
		err := p.pollStudy(ctx, study, current)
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

// poll is what the studies of one poll have in common.
type poll struct {
	firstContact bool
	fullScan     bool
	// gaps collects what the listings lack or leave out.
	gaps    *Changes
	deliver func(Changes) error
}

// pollStudy delivers the instances of a study that no earlier poll has seen, and then remembers them.
func (p *poller) pollStudy(ctx context.Context, study attributes, current poll) error {
	uid := study[tag.StudyInstanceUID]
	var known knownStudy
	hasNote, err := p.notes.Get(ctx, uid, &known)
	if err != nil {
		return err
	}
	now := knownStudy{
		Date:       study[tag.StudyDate],
		Count:      study.number(tag.NumberOfStudyRelatedInstances),
		Modalities: study[tag.ModalitiesInStudy],
	}
	preexisting := current.firstContact || known.Preexisting
	sameCount := hasNote && !known.Preexisting && now.Count == known.Count
	looksUnchanged := sameCount && now.Modalities == known.Modalities
	if looksUnchanged && !now.mayGrowUnnoticed() && !current.fullScan {
		return nil
	}

	var page Changes
	if err := p.lister.listInstances(ctx, Scope{ExceptModalities: intake.OtherModalities}, study, &page); err != nil {
		failure := fmt.Errorf("study %s: %w", uid, err)
		if !current.firstContact {
			return failure
		}
		now.Preexisting = true
		if err := p.notes.Put(ctx, map[string]any{uid: now}); err != nil {
			return err
		}
		return failure
	}
	current.gaps.Incomplete = append(current.gaps.Incomplete, page.Incomplete...)
	if !sameCount {
		for subject, cause := range page.LeftOut {
			current.gaps.leaveOut(subject, cause)
		}
	}

	var arrived []event.Instance
	arrived, now.Instances = known.compareWith(page)
	if len(arrived) == 0 && looksUnchanged && now.Date == known.Date {
		return nil
	}
	if len(arrived) > 0 && !preexisting {
		if err := current.deliver(Changes{Stored: arrived}); err != nil {
			return err
		}
	}
	return p.notes.Put(ctx, map[string]any{uid: now})
}

// mayGrowUnnoticed tells that a study is of today or yesterday, and that the archive gives no count of its instances.
func (s knownStudy) mayGrowUnnoticed() bool {
	yesterday := time.Now().AddDate(0, 0, -1).Format(dateLayout)
	return s.Count <= 0 && s.Date >= yesterday
}

// compareWith returns the instances in a listing of the study that are new, and the checksums to remember.
func (s knownStudy) compareWith(page Changes) (arrived []event.Instance, seen []uint64) {
	seen = slices.Clone(s.Instances)
	var listed []uint64
	for _, instance := range page.Stored {
		checksum := crc64.Checksum([]byte(instance.SOPInstanceUID), checksumTable)
		listed = append(listed, checksum)
		if !slices.Contains(seen, checksum) {
			arrived = append(arrived, instance)
			seen = append(seen, checksum)
		}
	}
	isNote := func(i event.Instance) bool { return i.SOPClassUID == intake.KeyObjectSelection }
	if slices.ContainsFunc(arrived, isNote) && len(page.Incomplete) == 0 {
		// The archive may have hidden what a note rejects. If the rejection is revoked, those instances are news again.
		return arrived, listed
	}
	return arrived, seen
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
