package rankings

import (
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/akin/features/relevance"
	"example.com/akin/sidecar/store"
)

const (
	// maxLoaded bounds the rankings in memory, each of which takes from 0.5 to 5 MB.
	maxLoaded = 16
	// loadedFor is how long a ranking stays in memory. One that has been deleted is never used again, but waits for this.
	loadedFor = 5 * time.Minute
)

// loadedRankings holds the weights that searches have used lately. The zero value is ready for use.
type loadedRankings struct {
	mu  sync.Mutex
	all map[loadedKey]*relevance.Ranking
}

// loadedKey differs for each time that a ranking is learnt.
type loadedKey struct {
	id       int64
	examples string
}

// get returns the weights of a ranking that is offered, and reads them if need be.
func (l *loadedRankings) get(ctx context.Context, db *store.Store, status Status) (*relevance.Ranking, error) {
	key := loadedKey{id: status.id, examples: status.Outcome.Examples}
	l.mu.Lock()
	ranking := l.all[key]
	l.mu.Unlock()
	if ranking != nil {
		return ranking, nil
	}

	weights, err := db.RankingWeights(ctx, status.id)
	if err != nil {
		return nil, err
	}
	if len(weights) == 0 {
		// The ranking has been dropped since its status was read.
		return nil, ErrLearning
	}
	ranking = new(relevance.Ranking)
	if err := ranking.UnmarshalBinary(weights); err != nil {
		return nil, fmt.Errorf("the stored ranking by %q: %w", status.Name, err)
	}
	l.put(key, ranking)
	return ranking, nil
}

func (l *loadedRankings) put(key loadedKey, ranking *relevance.Ranking) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil || len(l.all) == maxLoaded {
		l.all = map[loadedKey]*relevance.Ranking{}
	}
	l.all[key] = ranking
	time.AfterFunc(loadedFor, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.all, key)
	})
}
