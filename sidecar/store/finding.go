package store

import (
	"context"
	"database/sql"

	"example.com/akin/sidecar/record"
)

// FindingUses lists the names that are in use on the images of some kinds in some archives, in alphabetical order.
// A nil list stands for all.
func (q Queries) FindingUses(
	ctx context.Context, kinds []record.Kind, archives []string,
) ([]*record.FindingUse, error) {
	c := new(conditions)
	c.add("images > 0")
	addOneOf(c, "kind", kinds)
	addOneOf(c, "archive", archives)
	query := `SELECT name, kind, type, CAST(SUM(images) AS BIGINT) FROM finding_counts` + c.where() +
		` GROUP BY name, kind, type ORDER BY name, kind, type`
	fields := func(u *record.FindingUse) []any { return []any{&u.Name, &u.Kind, &u.Type, &u.Images} }
	return queryAll(ctx, q, fields, query, c.args...)
}

// FindingCategories returns the categories that are in use for a finding, spelt as by [record.CategoryKey].
func (q Queries) FindingCategories(ctx context.Context, name string) ([]string, error) {
	return queryValues[string](ctx, q, `SELECT DISTINCT category FROM findings WHERE name = $1 AND category <> ''`, name)
}

// SaveFindings writes a stored record of which only the findings and the last work have changed, and gives it the next
// revision. Unlike [Tx.SaveInstance], it leaves an image that is behind as it is.
func (tx *Tx) SaveFindings(ctx context.Context, i *record.Instance) error {
	if err := tx.exec(ctx, `UPDATE instances SET last_work = $1 WHERE id = $2`, i.LastWork, i.ID); err != nil {
		return err
	}
	if err := tx.replaceFindings(ctx, i, i.Findings); err != nil {
		return err
	}
	return tx.saveRecord(ctx, i)
}

// findingRow is a row of the table findings, without its instance and its name.
type findingRow struct {
	valueType record.FindingType
	number    sql.NullFloat64
	category  string
}

func findingRowOf(value record.FindingValue) findingRow {
	row := findingRow{valueType: value.Type(), category: record.CategoryKey(value.Category)}
	if value.Number != nil {
		row.number = sql.NullFloat64{Float64: *value.Number, Valid: true}
	}
	return row
}

// replaceFindings makes the rows of a stored image those of some findings. It writes only what differs.
func (tx *Tx) replaceFindings(ctx context.Context, i *record.Instance, findings record.NamedFindings) error {
	stored, err := tx.findingRows(ctx, i.ID)
	if err != nil {
		return err
	}
	for name, row := range stored {
		if row == findingRowOf(findings[name]) {
			continue
		}
		delete(stored, name)
		if err := tx.deleteFinding(ctx, i, name, row); err != nil {
			return err
		}
	}
	for name, value := range findings {
		if _, unchanged := stored[name]; unchanged {
			continue
		}
		if err := tx.insertFinding(ctx, i, name, findingRowOf(value)); err != nil {
			return err
		}
	}
	return nil
}

func (q Queries) findingRows(ctx context.Context, instanceID int64) (map[string]findingRow, error) {
	stored := map[string]findingRow{}
	scan := func(rows *sql.Rows) error {
		var name string
		var row findingRow
		err := rows.Scan(&name, &row.valueType, &row.number, &row.category)
		stored[name] = row
		return err
	}
	err := q.eachRow(ctx, scan, `SELECT name, type, number, category FROM findings WHERE instance = $1`, instanceID)
	return stored, err
}

func (tx *Tx) insertFinding(ctx context.Context, i *record.Instance, name string, row findingRow) error {
	const statement = `INSERT INTO findings (instance, name, type, number, category) VALUES ($1, $2, $3, $4, $5)`
	if err := tx.exec(ctx, statement, i.ID, name, row.valueType, row.number, row.category); err != nil {
		return err
	}
	return tx.countFinding(ctx, i, name, row.valueType, +1)
}

func (tx *Tx) deleteFinding(ctx context.Context, i *record.Instance, name string, row findingRow) error {
	if err := tx.exec(ctx, `DELETE FROM findings WHERE instance = $1 AND name = $2`, i.ID, name); err != nil {
		return err
	}
	return tx.countFinding(ctx, i, name, row.valueType, -1)
}

// countFinding notes that one image more, or one fewer, has a finding.
func (tx *Tx) countFinding(
	ctx context.Context, i *record.Instance, name string, valueType record.FindingType, difference int,
) error {
	const statement = `INSERT INTO finding_counts VALUES ($1, $2, $3, $4, $5, 1)
		ON CONFLICT (name, kind, archive, type)
		DO UPDATE SET images = finding_counts.images + $5, changes = finding_counts.changes + 1`
	return tx.exec(ctx, statement, name, i.Kind, i.Archive, valueType, difference)
}
