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
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

const (
	// smallArchive is the number of studies up to which all are watched, whatever their dates.
	smallArchive = 1000
	// A sweep comes at most at every sweepShare-th poll, and takes at most that share of the time.
	sweepShare = 20
	// watchNote holds the [watch]. No study has its name.
	watchNote = "watch"
)

// poller is a [Feed] for an archive that can only be queried.
//
// A study is never taken for complete. Each poll asks for the watched studies,
// and looks into those that are new or whose count of instances has changed. Now
// and then a sweep looks past any cap and into all of them, whatever their counts.
type poller struct {
	census *census
	cfg    *config.Archive
	notes  store.Notes // a [told] for each watched study, and watchNote

	nextSweep time.Time
}

// watch is what is watched.
type watch struct {
	// From is the earliest study date, or "" while the archive is small. It never moves
	// back, since the studies that came into view would pass for new.
	From string `json:"from"`
}

// told is what is known of a study.
type told struct {
	Date  string `json:"date"`
	Count int    `json:"count"`
	// Instances holds a checksum of each UID.
	Instances []uint64 `json:"instances"`
}

var (
	errLarge  = errors.New("the archive is too large to watch whole")
	checksums = crc64.MakeTable(crc64.ECMA)
)

func (p *poller) Poll(ctx context.Context, deliver func(Changes) error) (time.Duration, error) {
	var w watch
	begun, err := p.notes.Get(ctx, watchNote, &w)
	if err != nil {
		return 0, err
	}
	start, before := time.Now(), w
	recent, sweep := start.AddDate(0, 0, -p.cfg.PollDays).Format(dateLayout), !begun || start.After(p.nextSweep)
	if w.From != "" {
		w.From = max(w.From, recent)
	}
	var gaps Changes
	studies, err := p.watched(ctx, w, sweep, &gaps)
	if errors.Is(err, errLarge) {
		w.From = recent
		studies, err = p.watched(ctx, w, sweep, &gaps)
	}
	if err != nil {
		return 0, err
	}
	tell := func(fresh []event.Instance) error {
		if !begun { // they were there before Akin
			return nil
		}
		return deliver(Changes{Stored: fresh})
	}
	var failed error // one study that the archive cannot answer for must not hide the others
	for _, study := range studies {
		if err := p.look(ctx, study, sweep, &gaps, tell); err != nil && Patience(err) == Forever {
			return 0, err
		} else if err != nil {
			failed = err
		}
	}
	if !begun || len(gaps.Incomplete) > 0 {
		if err := deliver(Changes{Unseen: !begun, Incomplete: gaps.Incomplete}); err != nil {
			return 0, err
		}
	}
	if !begun || w != before {
		if err := p.move(ctx, w); err != nil {
			return 0, err
		}
	}
	if sweep {
		p.nextSweep = time.Now().Add(sweepShare * max(time.Since(start), p.cfg.PollEvery.Duration))
	}
	return p.cfg.PollEvery.Duration, failed
}

// watched returns the studies in view. Between sweeps, it looks past a cap only if the archive tells of one.
func (p *poller) watched(ctx context.Context, w watch, sweep bool, gaps *Changes) ([]match, error) {
	s := newSearch(Scope{From: w.From})
	if !sweep {
		s.Widest = mostMatches + 1
	}
	found := map[string]match{}
	for len(s.Cells) > 0 {
		studies, err := p.census.explore(ctx, s, s.pop(), gaps)
		if err != nil {
			return nil, err
		}
		for _, study := range studies {
			found[study[tag.StudyInstanceUID]] = study
		}
		if w.From == "" && (len(found) > smallArchive || (sweep && s.Widest > smallArchive)) {
			return nil, errLarge
		}
	}
	return slices.Collect(maps.Values(found)), nil
}

// look tells of the instances of a study that have not been told of, and then remembers them.
func (p *poller) look(ctx context.Context, study match, sweep bool, gaps *Changes, tell func([]event.Instance) error) error {
	var known told
	uid, count := study[tag.StudyInstanceUID], study.number(tag.NumberOfStudyRelatedInstances)
	seen, err := p.notes.Get(ctx, uid, &known)
	// Without a count, the studies of the last two days are looked into at each poll.
	settled := count > 0 || study[tag.StudyDate] < time.Now().AddDate(0, 0, -1).Format(dateLayout)
	if err != nil || (seen && !sweep && count == known.Count && settled) {
		return err
	}
	var page Changes
	if err := p.census.instances(ctx, Scope{Modalities: intake.Modalities}, study, &page); err != nil {
		return fmt.Errorf("study %s: %w", uid, err)
	}
	gaps.Incomplete = append(gaps.Incomplete, page.Incomplete...)
	var fresh []event.Instance
	for _, i := range page.Stored {
		if sum := crc64.Checksum([]byte(i.SOPInstanceUID), checksums); !slices.Contains(known.Instances, sum) {
			fresh, known.Instances = append(fresh, i), append(known.Instances, sum)
		}
	}
	if len(fresh) > 0 {
		if err := tell(fresh); err != nil {
			return err
		}
	} else if seen && count == known.Count && study[tag.StudyDate] == known.Date {
		return nil
	}
	return p.notes.Put(ctx, map[string]any{uid: told{study[tag.StudyDate], count, known.Instances}})
}

// move saves the watch, and forgets the studies that have left it.
func (p *poller) move(ctx context.Context, w watch) error {
	notes := map[string]any{}
	if err := p.notes.Each(ctx, func(uid string, value []byte) error {
		var known told
		err := json.Unmarshal(value, &known)
		if known.Date < w.From {
			notes[uid] = nil
		}
		return err
	}); err != nil {
		return err
	}
	notes[watchNote] = w
	return p.notes.Put(ctx, notes)
}
