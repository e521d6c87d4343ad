package catalogue

import (
	"context"

	"example.com/akin/sidecar/record"
)

// commonestConfusions is how many confusions a [record.Quality] has.
const commonestConfusions = 20

// Quality counts the flaws of the selected radiographs. Unless months is 0, it keeps to the last so many months that
// have any of them.
func (c *Catalogue) Quality(ctx context.Context, s record.QualitySelection, months int) (*record.Quality, error) {
	if months > 0 {
		// One more shows whether there is anything to leave out.
		latest, err := c.db.QualityMonths(ctx, s, months+1)
		if err != nil {
			return nil, err
		}
		if len(latest) > months {
			s.From = latest[months-1]
		}
	}
	counts, err := c.db.QualityCounts(ctx, s)
	if err != nil {
		return nil, err
	}
	confusions, err := c.db.Confusions(ctx, s, commonestConfusions)
	return &record.Quality{QualitySelection: s, Counts: counts, Confusions: confusions}, err
}
