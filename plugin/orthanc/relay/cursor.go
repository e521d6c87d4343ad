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

	loading  sync.Mutex
	loaded   bool
	position int64
}

type savedCursor struct {
	Archive  string
	Position int64
}

// load does nothing after its first success. Without a cursor for this archive
// it starts at the end of the log: older images must not look new, and get reports.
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
	if json.Unmarshal([]byte(text), &saved) == nil && saved.Archive == c.archive {
		c.position = saved.Position
	} else {
		end, err := orthanc.Feed{Get: c.host.Get}.End(ctx)
		if err != nil {
			return fmt.Errorf("finding the end of the change log: %w", err)
		}
		if err := c.move(end); err != nil {
			return err
		}
		c.host.Warn(fmt.Sprintf("first run on this database: publishing what follows change %d; older images are left to Akin's backfill", end))
	}
	c.loaded = true
	return nil
}

func (c *cursor) move(position int64) error {
	text, _ := json.Marshal(savedCursor{c.archive, position}) // a string and an int always marshal
	if err := c.host.SetProperty(cursorProperty, string(text)); err != nil {
		return fmt.Errorf("saving the cursor: %w", err)
	}
	c.position = position
	return nil
}
