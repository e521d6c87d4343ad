package store

import (
	"context"
	"fmt"
	"time"

	"example.com/akin/sidecar/record"
)

// AuditToSend returns, oldest first, those of some unfinished changes that have ended, and up to limit of the entries
// after an ID.
func (q Queries) AuditToSend(
	ctx context.Context, after int64, unfinished []int64, limit int,
) (entries []*record.AuditEntry, err error) {
	if len(unfinished) > 0 {
		c := new(conditions)
		c.add("status <> 0")
		addOneOf(c, "id", unfinished)
		entries, err = queryAll(ctx, q, auditEntryFields, selectAuditEntries+c.where()+` ORDER BY id`, c.args...)
		if err != nil {
			return nil, err
		}
	}
	query := selectAuditEntries + fmt.Sprint(` WHERE id > $1 ORDER BY id LIMIT `, limit)
	later, err := queryAll(ctx, q, auditEntryFields, query, after)
	entries = append(entries, later...)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return entries, q.readAuditImages(ctx, record.AuditSelection{}, entries)
}

// AuditBacklog describes the end of the audit log.
type AuditBacklog struct {
	Entries int
	// Oldest means nothing if there are no entries.
	Oldest time.Time
}

// AuditAfter describes the entries after an ID.
func (q Queries) AuditAfter(ctx context.Context, id int64) (*AuditBacklog, error) {
	const query = `SELECT COUNT(*), COALESCE(MIN(at), 0) FROM audit_entries WHERE id > $1`
	fields := func(b *AuditBacklog) []any { return []any{&b.Entries, asMillis{&b.Oldest}} }
	return queryOne(ctx, q, fields, query, id)
}
