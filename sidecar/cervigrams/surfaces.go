package cervigrams

import (
	"context"
	"slices"
	"sync"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/record"
)

// CachedSurfaces is how many photographs stay analysed in memory, at about 5 MB each.
const CachedSurfaces = 8

// surfaceCache keeps the photographs that were last analysed for a new outline. People draw on one photograph many
// times in a row, and to decode and analyse it takes far longer than to search. It is safe for concurrent use.
type surfaceCache struct {
	mu sync.Mutex
	// recent has the oldest first.
	recent []cachedSurface
}

type cachedSurface struct {
	// pixels is the digest of the working copy, so an entry cannot become outdated.
	pixels  string
	surface *cervigram.Surface
}

// get returns nil if the cache lacks the picture.
func (c *surfaceCache) get(pixels string) *cervigram.Surface {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cached := range c.recent {
		if cached.pixels == pixels {
			return cached.surface
		}
	}
	return nil
}

func (c *surfaceCache) put(pixels string, surface *cervigram.Surface) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.recent) == CachedSurfaces {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, cachedSurface{pixels: pixels, surface: surface})
}

// surfaceOf returns the analysed working copy of a stored image.
func (c *Cervigrams) surfaceOf(ctx context.Context, i *record.Instance) (*cervigram.Surface, error) {
	surface := c.surfaces.get(i.Pixels)
	if surface != nil {
		return surface, nil
	}
	photograph, err := c.catalogue.WorkingCopy(ctx, i)
	if err != nil {
		return nil, err
	}
	surface = cervigram.NewSurface(photograph)
	c.surfaces.put(i.Pixels, surface)
	return surface, nil
}
