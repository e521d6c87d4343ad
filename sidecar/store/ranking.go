package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// FindingTallies counts the numbers and categories of the radiographs in some archives, in the order of their names.
// Nil stands for all archives, and "" for all names. It reads only a few rows for each name.
func (q Queries) FindingTallies(ctx context.Context, name string, archives []string) ([]*record.FindingTally, error) {
	c := new(conditions)
	addIfSet(c, "name = ?", name)
	c.add("kind = ? AND type <> ?", record.Radiograph, record.TextFinding)
	addOneOf(c, "archive", archives)
	query := `SELECT name, archive, SUM(changes),
			SUM(CASE type WHEN 'number' THEN images ELSE 0 END), SUM(CASE type WHEN 'category' THEN images ELSE 0 END)
		FROM finding_counts` + c.where() + ` GROUP BY name, archive HAVING SUM(images) > 0 ORDER BY name, archive`

	var tallies []*record.FindingTally
	scan := func(rows *sql.Rows) error {
		var ofArchive record.FindingTally
		var archive string
		err := rows.Scan(&ofArchive.Name, &archive, &ofArchive.Changes, &ofArchive.Numbers, &ofArchive.Categories)
		if len(tallies) == 0 || tallies[len(tallies)-1].Name != ofArchive.Name {
			tallies = append(tallies, &record.FindingTally{Name: ofArchive.Name})
		}
		total := tallies[len(tallies)-1]
		total.Archives = append(total.Archives, archive)
		total.Changes += ofArchive.Changes
		total.Numbers += ofArchive.Numbers
		total.Categories += ofArchive.Categories
		return err
	}
	err := q.eachRow(ctx, scan, query, c.args...)
	return tallies, err
}

const (
	// shuffledInstance spreads the IDs of instances evenly from 0 to shuffleRange, by Knuth's multiplicative hash.
	shuffledInstance = `(instance * 2654435761) % 4294967296`
	shuffleRange     = 1 << 32
)

// SampleFinding returns up to about limit of the radiographs that a tally counts, of its commonest type and with a
// signature of the present version. Their order is as if by chance, and stays the same as others come and go.
func (q Queries) SampleFinding(
	ctx context.Context, tally *record.FindingTally, limit int,
) ([]*record.FindingCase, error) {
	valueType, count := tally.Commonest()
	c := new(conditions)
	c.add("name = ?", tally.Name)
	if count > limit {
		// The index of findings alone answers this term, so only the rows of the sample are read.
		c.add(shuffledInstance+" < ?", int64(limit)*shuffleRange/int64(count))
	}
	c.add("type = ?", valueType)
	c.add("signature_version + 0 = ?", radiograph.SignatureVersion)
	addOneOf(c, "archive"+unindexed, tally.Archives)
	query := `SELECT id, patient, number, category FROM findings JOIN instances ON id = instance` + c.where() +
		` ORDER BY ` + shuffledInstance + ` LIMIT ` + strconv.Itoa(limit)
	fields := func(c *record.FindingCase) []any {
		return []any{&c.Instance, &c.Patient, &c.Value.Number, &c.Value.Category}
	}
	return queryAll(ctx, q, fields, query, c.args...)
}

const selectRankings = `SELECT id, name, archives, asked_at, outcome FROM rankings`

func rankingFields(r *record.Ranking) []any {
	return []any{&r.ID, &r.Name, asWords{&r.Archives}, asMillis{&r.AskedAt}, asJSON{&r.Outcome}}
}

// Rankings returns the records of all rankings, in the order of their names.
func (q Queries) Rankings(ctx context.Context) ([]*record.Ranking, error) {
	return queryAll(ctx, q, rankingFields, selectRankings+` ORDER BY name, archives`)
}

// Ranking returns the record of the ranking by a finding in some archives, or [record.ErrNotFound].
func (q Queries) Ranking(ctx context.Context, name string, archives []string) (*record.Ranking, error) {
	const query = selectRankings + ` WHERE name = $1 AND archives = $2`
	return queryOne(ctx, q, rankingFields, query, name, archiveList(archives))
}

func archiveList(archives []string) string {
	return strings.Join(slices.Sorted(slices.Values(archives)), " ")
}

// AskForRanking notes that a ranking is wanted, and returns its record, which may be new.
func (s *Store) AskForRanking(ctx context.Context, name string, archives []string) (r *record.Ranking, err error) {
	const statement = `INSERT INTO rankings (name, archives, asked_at, outcome) VALUES ($1, $2, $3, 'null')
		ON CONFLICT (name, archives) DO UPDATE SET asked_at = $3`
	err = s.Update(ctx, func(tx *Tx) error {
		if err := tx.exec(ctx, statement, name, archiveList(archives), time.Now().UnixMilli()); err != nil {
			return err
		}
		r, err = tx.Ranking(ctx, name, archives)
		return err
	})
	return r, err
}

// SaveRanking writes a ranking's outcome, with its weights, which may be nil.
// It does nothing if the record has been deleted, since the examples may then be of a patient who has been forgotten.
func (s *Store) SaveRanking(ctx context.Context, r *record.Ranking, weights []byte) error {
	return s.exec(ctx, `UPDATE rankings SET outcome = $2, weights = $3 WHERE id = $1`, r.ID, asJSON{r.Outcome}, weights)
}

// SaveRankingOutcome is [Store.SaveRanking] for weights that stay as they are.
func (s *Store) SaveRankingOutcome(ctx context.Context, r *record.Ranking) error {
	return s.exec(ctx, `UPDATE rankings SET outcome = $2 WHERE id = $1`, r.ID, asJSON{r.Outcome})
}

// RankingWeights returns the weights of a ranking. They are empty if it has none, or has been deleted.
func (q Queries) RankingWeights(ctx context.Context, id int64) ([]byte, error) {
	weights, err := queryValues[[]byte](ctx, q, `SELECT weights FROM rankings WHERE id = $1`, id)
	return slices.Concat(weights...), err
}

// DeleteRanking removes one ranking.
func (s *Store) DeleteRanking(ctx context.Context, id int64) error {
	return s.exec(ctx, `DELETE FROM rankings WHERE id = $1`, id)
}

// deleteRankings removes every ranking. One that is being learnt loses its record too, and so is never saved.
func (tx *Tx) deleteRankings(ctx context.Context) error { return tx.exec(ctx, `DELETE FROM rankings`) }
