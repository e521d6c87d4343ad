package access

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limit is a rate limit. It keeps a token bucket for each of any number of keys.
type Limit struct {
	perSecond rate.Limit
	burst     int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// NewLimit lets each key spend burst at once, and perSecond in the long run.
func NewLimit(perSecond float64, burst int) *Limit {
	return &Limit{perSecond: rate.Limit(perSecond), burst: burst, buckets: map[string]*rate.Limiter{}}
}

// Spend takes one from a key's bucket, and tells whether there was one.
func (l *Limit) Spend(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute {
		l.dropFullBuckets()
	}
	if l.buckets[key] == nil {
		l.buckets[key] = rate.NewLimiter(l.perSecond, l.burst)
	}
	return l.buckets[key].Allow()
}

// dropFullBuckets frees memory. It changes no answer, since a new bucket starts full.
func (l *Limit) dropFullBuckets() {
	maps.DeleteFunc(l.buckets, func(_ string, bucket *rate.Limiter) bool {
		return bucket.Tokens() >= float64(l.burst)
	})
	l.swept = time.Now()
}

// Spent tells whether a key's bucket is empty.
func (l *Limit) Spent(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buckets[key] != nil && l.buckets[key].Tokens() < 1
}
