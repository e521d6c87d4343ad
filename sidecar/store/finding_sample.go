package store

import (
	"context"
	"database/sql"
	"strconv"

	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/record"
)

// This file counts and samples the findings from which a ranking is learnt.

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
