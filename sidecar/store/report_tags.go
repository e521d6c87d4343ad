package store

import "context"

// countTagReports takes the sent reports of other topics from the total, as those of tags are too many to count.
// The topic of a tag is written out, so that the partial index reports_of_markings applies.
const countTagReports = `SELECT state, COUNT(*) FROM reports
		WHERE state IN ('pending', 'failed') AND archive = $1 AND topic = 'irma' GROUP BY state
	UNION ALL
	SELECT 'sent', total - (
			SELECT COUNT(*) FROM reports WHERE topic <> 'irma' AND archive = $1 AND state` + unindexed + ` = 'sent')
		FROM sent_reports WHERE archive = $1`

// TagReportCounts is [Queries.ReportCounts] for the reports of radiographs' tags alone.
func (q Queries) TagReportCounts(ctx context.Context, archive string) (map[string]int, error) {
	return q.queryCounts(ctx, countTagReports, archive)
}
