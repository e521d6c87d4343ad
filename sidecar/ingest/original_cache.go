package ingest

import (
	"sync"
	"time"

	"example.com/akin/sidecar/record"
)

const (
	// cachedFor is how long the object of a new image stays in memory. A route that keeps up sends it well before then.
	cachedFor = 2 * time.Second
	// maxCachedBytes bounds the memory of those objects. What does not fit is fetched again if it is needed.
	maxCachedBytes = 128 << 20
)

// originalCache has the objects that have just arrived, so that a route need not fetch and decode them a second time.
// The zero value is empty, and it is safe for concurrent use.
type originalCache struct {
	mu      sync.Mutex
	entries map[cacheKey]*cachedOriginal
	bytes   int
}

type cacheKey struct{ archive, uid string }

// cachedOriginal is an object, and what was decoded from it.
type cachedOriginal struct {
	file    []byte
	content *Content
}

// put keeps an image's object for a time, if there is room.
func (c *originalCache) put(archive string, file []byte, content *Content) {
	key := cacheKey{archive: archive, uid: content.SOPInstanceUID}
	entry := &cachedOriginal{file: file, content: content}
	c.mu.Lock()
	defer c.mu.Unlock()
	// An earlier object with the UID is no longer the archive's.
	c.remove(key)
	if c.bytes+len(file) > maxCachedBytes {
		return
	}
	if c.entries == nil {
		c.entries = map[cacheKey]*cachedOriginal{}
	}
	c.entries[key] = entry
	c.bytes += len(file)

	time.AfterFunc(cachedFor, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.remove(key)
	})
}

// remove is for a caller that has locked c.mu.
func (c *originalCache) remove(key cacheKey) {
	if entry := c.entries[key]; entry != nil {
		c.bytes -= len(entry.file)
		delete(c.entries, key)
	}
}

// get returns the object that a record describes, or nil.
func (c *originalCache) get(i *record.Instance) []byte {
	c.mu.Lock()
	entry := c.entries[cacheKey{archive: i.Archive, uid: i.SOPInstanceUID}]
	c.mu.Unlock()
	if entry == nil || !entry.content.isDescribedBy(i) {
		return nil
	}
	return entry.file
}
