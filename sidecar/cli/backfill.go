package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/pipeline"
)

func backfillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backfill ARCHIVE",
		Short: "Index the images that an archive already holds",
		Long: `Backfill lists an archive, and fetches the images that Akin does not know yet.
It gives way to new images, and writes no reports unless asked. A server goes on
with it when this command is interrupted, and after a restart. With no server
the command does the work itself, and goes on where it was when it is run again.`,
		Example: "  akin backfill main --from 2023-01-01 --rate 5\n  akin backfill main --stop",
		Args:    cobra.ExactArgs(1),
	}
	var plan pipeline.Plan
	out := formatFlag(cmd)
	cmd.Flags().StringVar(&plan.From, "from", "", "only studies from this `date`, YYYY-MM-DD")
	cmd.Flags().StringVar(&plan.To, "to", "", "only studies up to this `date`")
	cmd.Flags().Float64Var(&plan.Rate, "rate", 0, "the most images to fetch in a second (default: no limit)")
	cmd.Flags().BoolVar(&plan.WriteReports, "write-reports", false, "report the images as if they were new")
	stop := cmd.Flags().Bool("stop", false, "stop the archive's backfill")
	return withClient(cmd, true, func(c *client, args []string) error {
		route := " /archives/" + url.PathEscape(args[0]) + "/backfill"
		if *stop {
			_, err := request[api.State](c, "DELETE"+route, nil, nil)
			return err
		}
		if _, err := request[api.State](c, "PUT"+route, nil, plan); err != nil {
			return err
		}
		if c.local != nil {
			var running sync.WaitGroup
			ctx, finish := context.WithCancel(c.ctx)
			running.Go(func() { c.local.Pipeline.Lane(args[0]).RunAlone(ctx) })
			defer running.Wait()
			defer finish()
		}
		archive, err := c.followBackfill(cmd, args[0], plan.WriteReports)
		if err != nil {
			return err
		}
		for _, gap := range archive.Backfill.Gaps {
			note(cmd, "may be incomplete: %s", gap)
		}
		t := newTable()
		t.add("listed", archive.Backfill.Listed)
		t.add("fetched", archive.Backfill.Fetched)
		t.add("images", archive.Images)
		t.add("failed", archive.Failed)
		return out.print(cmd, t.object(), t)
	})
}

// followBackfill shows a backfill's progress and faults until it is done.
func (c *client) followBackfill(cmd *cobra.Command, name string, reports bool) (api.ArchiveStatus, error) {
	update, finish := progress(cmd, "images in the catalogue")
	defer finish()
	told := map[string]string{}
	for {
		start := time.Now()
		status, err := request[api.Status](c, "GET /status", nil, nil)
		if c.ctx.Err() != nil {
			return api.ArchiveStatus{}, errors.New("interrupted; the same command takes the backfill up again")
		}
		if err != nil {
			return api.ArchiveStatus{}, err
		}
		a := status.Archives[slices.IndexFunc(status.Archives, func(a api.ArchiveStatus) bool { return a.Name == name })]
		switch {
		case a.Backfill == nil:
			return a, errors.New("the backfill was stopped")
		case a.Backfill.Done && (!reports || a.ReportsDue == 0):
			return a, nil
		case c.local == nil && !maps.Equal(told, a.Faults) && a.Faults["backfill"]+a.Faults["connection"] != "":
			note(cmd, "waiting for the archive: %s", cmp.Or(a.Faults["backfill"], a.Faults["connection"]))
		}
		told = a.Faults
		update(a.Images, -1) // an archive does not tell its size beforehand
		time.Sleep(max(200*time.Millisecond, 10*time.Since(start)))
	}
}
