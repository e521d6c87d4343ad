package cli

import (
	"fmt"
	"strings"
	"time"

	"example.com/akin/sidecar/api"
)

// backfillRemark describes an archive's backfill in one line. It returns "" unless one has yet to finish.
func backfillRemark(a api.ArchiveStatus) string {
	job := a.Backfill
	state := "under way"
	switch {
	case a.StoppedBackfill != nil:
		job = a.StoppedBackfill
		state = "stopped"
	case job != nil && job.Paused:
		state = "paused"
	}
	if job == nil || job.Done {
		return ""
	}
	return fmt.Sprintf("backfill %s (%s): %s", state, describePlan(job.BackfillPlan), describeProgress(job))
}

func describePlan(plan api.BackfillPlan) string {
	dates := "all studies"
	switch {
	case plan.From != "" && plan.To != "":
		dates = "studies from " + plan.From + " to " + plan.To
	case plan.From != "":
		dates = "studies from " + plan.From
	case plan.To != "":
		dates = "studies up to " + plan.To
	}
	if plan.Rate == 0 {
		return dates + ", at the archive's pace"
	}
	return fmt.Sprintf("%s, at most %g a second", dates, plan.Rate)
}

func describeProgress(job *api.Backfill) string {
	checked := fmt.Sprintf("%d checked", job.Checked)
	if job.Total > 0 {
		checked = fmt.Sprintf("%d of about %d checked", job.Checked, job.Total)
	}
	parts := []string{checked, fmt.Sprintf("%d new", job.Fetched)}
	if job.Speed > 0 {
		parts = append(parts, fmt.Sprintf("%.1f a second", job.Speed))
	}
	if job.Total == 0 {
		parts = append(parts, "time left unknown, as the archive has given no total")
	}
	if job.SecondsLeft > 0 {
		parts = append(parts, fmt.Sprintf("about %s left", time.Duration(job.SecondsLeft)*time.Second))
	}
	return strings.Join(parts, ", ")
}
