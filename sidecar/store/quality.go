package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"example.com/akin/sidecar/record"
)

// qualityKey names a row of the table quality. The zero value stands for an image that is not counted.
type qualityKey struct {
	counted                 bool
	month, station, archive string
	tagged                  bool
	flaws                   int
	confusion               string
}

const monthLength = len("YYYYMM")

func qualityKeyOf(i *record.Instance) qualityKey {
	if i.Kind != record.Radiograph {
		return qualityKey{}
	}
	return qualityKey{
		counted:   true,
		month:     fmt.Sprintf("%.*s", monthLength, i.StudyDate),
		station:   i.Attribute(record.StationAttribute),
		archive:   i.Archive,
		tagged:    i.Model() != "",
		flaws:     int(i.Flaws()),
		confusion: string(i.Confusion()),
	}
}

// storedQualityKey returns the key under which a row of the table instances is counted, or [record.ErrNotFound].
func (q Queries) storedQualityKey(ctx context.Context, id int64) (*qualityKey, error) {
	const query = `SELECT counted, substr(study_date, 1, 6), station, archive, model <> '', flaws, confusion
		FROM instances WHERE id = $1`
	fields := func(k *qualityKey) []any {
		return []any{&k.counted, &k.month, &k.station, &k.archive, &k.tagged, &k.flaws, &k.confusion}
	}
	return queryOne(ctx, q, fields, query, id)
}

// moveCount counts an image under another key. Call it before the image's row is updated or deleted.
func (tx *Tx) moveCount(ctx context.Context, id int64, to qualityKey) error {
	from, err := tx.storedQualityKey(ctx, id)
	if errors.Is(err, record.ErrNotFound) {
		return nil
	}
	if err != nil || *from == to {
		return err
	}
	if err := tx.addToCount(ctx, *from, -1); err != nil {
		return err
	}
	return tx.addToCount(ctx, to, 1)
}

// addToCount changes the number of images under a key. A row goes with its last image, so that it keeps nothing of a
// forgotten patient.
func (tx *Tx) addToCount(ctx context.Context, k qualityKey, change int) error {
	if !k.counted {
		return nil
	}
	key := []any{k.month, k.station, k.archive, k.tagged, k.flaws, k.confusion}
	const add = `INSERT INTO quality VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (month, station, archive, tagged, flaws, confusion) DO UPDATE SET images = quality.images + $7`
	if err := tx.exec(ctx, add, append(key, change)...); err != nil || change > 0 {
		return err
	}
	const remove = `DELETE FROM quality
		WHERE (month, station, archive, tagged, flaws, confusion) = ($1, $2, $3, $4, $5, $6) AND images = 0`
	return tx.exec(ctx, remove, key...)
}

func qualityConditions(s record.QualitySelection) *conditions {
	c := new(conditions)
	addOneOf(c, "archive", s.Archives)
	addOneOf(c, "station", s.Stations)
	addIfSet(c, "month >= ?", s.From)
	addIfSet(c, "month <> '' AND month <= ?", s.To)
	return c
}

// QualityMonths returns the last n months that have any of the selected radiographs, the latest first.
func (q Queries) QualityMonths(ctx context.Context, s record.QualitySelection, n int) ([]string, error) {
	c := qualityConditions(s)
	c.add("month > ''")
	return queryValues[string](ctx, q, `SELECT DISTINCT month FROM quality`+c.where()+newestFirst("month", n), c.args...)
}

// QualityCounts returns the numbers of the selected radiographs, by month and then by station.
func (q Queries) QualityCounts(ctx context.Context, s record.QualitySelection) ([]*record.QualityCount, error) {
	having := func(flaw record.Flaws) string {
		return fmt.Sprintf("SUM(CASE WHEN (flaws & %d) <> 0 THEN images ELSE 0 END)", flaw)
	}
	c := qualityConditions(s)
	query := `SELECT month, station, SUM(images), SUM(CASE WHEN tagged THEN images ELSE 0 END), ` +
		having(record.EmptyHeader) + `, ` + having(record.WrongHeader) + `, ` + having(record.Turned) +
		` FROM quality` + c.where() + ` GROUP BY month, station ORDER BY month, station`
	fields := func(n *record.QualityCount) []any {
		return []any{&n.Month, &n.Station, &n.Images, &n.Tagged, &n.EmptyHeader, &n.WrongHeader, &n.Turned}
	}
	return queryAll(ctx, q, fields, query, c.args...)
}

// Confusions returns the n commonest pairs of a confusion and a station among the selected radiographs.
func (q Queries) Confusions(ctx context.Context, s record.QualitySelection, n int) ([]*record.ConfusionCount, error) {
	c := qualityConditions(s)
	c.add("confusion <> ''")
	query := `SELECT confusion, station, SUM(images) FROM quality` + c.where() +
		` GROUP BY confusion, station ORDER BY 3 DESC, 1, 2 LIMIT ` + strconv.Itoa(n)
	fields := func(n *record.ConfusionCount) []any { return []any{&n.Confusion, &n.Station, &n.Images} }
	return queryAll(ctx, q, fields, query, c.args...)
}
