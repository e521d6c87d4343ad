package rankings

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

const (
	pollEvery = time.Second
	// longestImport is how long learning waits for findings to stop changing, as they do when a table has been read.
	longestImport = 30 * time.Second
	// A ranking that still holds is looked at again after leastRest, or after so long that all such rankings together
	// take one part in restFactor of the time.
	leastRest  = 10 * time.Second
	restFactor = 20
	// restAfterFailure is the least time before a ranking that could not be learnt is tried again.
	restAfterFailure = time.Minute
	// unaskedFor is how long a ranking from only some of a finding's archives is kept after a caller last asked for it.
	unaskedFor = 30 * 24 * time.Hour
)

// A schedule decides when each ranking is learnt again.
type schedule struct {
	*Rankings
	// checks are by the ID of the ranking.
	checks map[int64]check
	// changes is the sum over all findings at the last poll, and settledAt the last time that it had not grown.
	changes   int64
	settledAt time.Time
}

// A check is the last time that a ranking was compared with its examples.
type check struct {
	// revision is that of the radiographs before the check. Every change of a finding or a signature raises it.
	revision  int64
	notBefore time.Time
	failed    bool
}

// Run keeps all rankings up to date, until ctx ends. Only one node of a cluster should run it at a time.
func (r *Rankings) Run(ctx context.Context) {
	s := &schedule{Rankings: r, settledAt: time.Now()}
	for {
		wait := pollEvery
		if err := s.poll(ctx); err != nil && ctx.Err() == nil {
			r.parts.Log.Warn("learning rankings from findings", "error", err)
			wait = leastRest
		}
		if !background.Sleep(ctx, wait, nil) {
			return
		}
	}
}

// poll updates the rankings that are due.
func (s *schedule) poll(ctx context.Context) error {
	wholeTallies, err := s.parts.Store.FindingTallies(ctx, "", nil)
	if err != nil || s.isImporting(wholeTallies) {
		return err
	}
	// A ranking from all the archives that have its finding is always wanted.
	for _, tally := range slices.DeleteFunc(wholeTallies, hasTooFew) {
		if _, err := s.ask(ctx, tally); err != nil {
			return err
		}
	}
	rankings, err := s.parts.Store.Rankings(ctx)
	if err != nil {
		return err
	}

	var failures []error
	mirrors := mirrorImages{}
	checks := map[int64]check{}
	for _, ranking := range rankings {
		checks[ranking.ID], err = s.updateIfDue(ctx, ranking, len(rankings), mirrors)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", ranking.Name, err))
		}
	}
	s.checks = checks
	return errors.Join(failures...)
}

// isImporting tells whether findings have changed since the last poll, and are worth waiting for.
func (s *schedule) isImporting(tallies []*record.FindingTally) bool {
	var changes int64
	for _, tally := range tallies {
		changes += tally.Changes
	}
	changed := changes != s.changes
	s.changes = changes
	if changed && time.Since(s.settledAt) < longestImport {
		return true
	}
	s.settledAt = time.Now()
	return false
}

// updateIfDue returns the ranking's latest check. It deletes a ranking that no caller can have or wants any more.
func (s *schedule) updateIfDue(
	ctx context.Context, ranking *record.Ranking, rankingCount int, mirrors mirrorImages,
) (check, error) {
	last := s.checks[ranking.ID]
	revision, err := s.parts.Store.Revision(ctx, record.Radiograph)
	if err != nil {
		return last, err
	}
	tallies, err := s.parts.Store.FindingTallies(ctx, ranking.Name, ranking.Archives)
	if err != nil {
		return last, err
	}
	lostCases := len(tallies) == 0 || hasTooFew(tallies[0]) || !slices.Equal(tallies[0].Archives, ranking.Archives)
	if lostCases || time.Since(ranking.AskedAt) > unaskedFor {
		return last, s.parts.Store.DeleteRanking(ctx, ranking.ID)
	}

	hasRested := time.Now().After(last.notBefore)
	callersWait := !s.stillHolds(ranking.Outcome, tallies[0])
	mayHaveChanged := revision != last.revision || last.failed
	isDue := (callersWait && !last.failed) || (mayHaveChanged && hasRested)
	if !isDue {
		return last, nil
	}

	start := time.Now()
	err = s.update(ctx, ranking, tallies[0], mirrors)
	rest := max(leastRest, time.Since(start)*restFactor*time.Duration(rankingCount))
	if err != nil {
		rest = restAfterFailure
	}
	return check{revision: revision, notBefore: time.Now().Add(rest), failed: err != nil}, err
}
