package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"example.com/akin/plugin/orthanc"
)

// cursorProperty is the number of the global property that holds the cursor. Those below 1024 are Orthanc's.
const cursorProperty = 8470

// cursor is how far the change log has been published. It is kept in Orthanc's
// database, so a restored backup brings its own, and another database has none.
type cursor struct {
	host    Host
	archive string

	// loading is locked during load, which Orthanc's threads call too.
	loading  sync.Mutex
	loaded   bool
	position int64
	gaps     []orthanc.Gap
}

// savedCursor is the JSON in the global property.
type savedCursor struct {
	Archive  string
	Position int64
	Gaps     []orthanc.Gap `json:",omitempty"`
}

// load reads the cursor from Orthanc's database. It does nothing after its first success.
func (c *cursor) load(ctx context.Context) error {
	c.loading.Lock()
	defer c.loading.Unlock()
	if c.loaded {
		return nil
	}
	text, err := c.host.Property(cursorProperty)
	if err != nil {
		return fmt.Errorf("reading the cursor: %w", err)
	}
	var saved savedCursor
	err = json.Unmarshal([]byte(text), &saved)
	if err == nil && saved.Archive == c.archive {
		c.position = saved.Position
		c.gaps = saved.Gaps
	} else if err := c.startAtEnd(ctx); err != nil {
		return err
	}
	c.loaded = true
	return nil
}

// startAtEnd puts the first cursor of a database at the end of the change log.
// If older images were published, Akin would take them for new ones and write reports for them.
func (c *cursor) startAtEnd(ctx context.Context) error {
	feed := orthanc.Feed{Get: c.host.Get}
	end, err := feed.End(ctx)
	if err != nil {
		return fmt.Errorf("finding the end of the change log: %w", err)
	}
	if err := c.move(end, nil); err != nil {
		return err
	}
	const notice = "first run on this database: publishing what follows change %d; " +
		"older images are left to Akin's backfill"
	c.host.Warn(fmt.Sprintf(notice, end))
	return nil
}

// move saves a new position, and the gaps before it, in Orthanc's database.
func (c *cursor) move(position int64, gaps []orthanc.Gap) error {
	saved := savedCursor{Archive: c.archive, Position: position, Gaps: gaps}
	text, _ := json.Marshal(saved) // Strings and numbers always marshal.
	if err := c.host.SetProperty(cursorProperty, string(text)); err != nil {
		return fmt.Errorf("saving the cursor: %w", err)
	}
	c.position = position
	c.gaps = gaps
	return nil
}
