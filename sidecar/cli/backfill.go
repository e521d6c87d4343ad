package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

const (
	// leastPollPause is the shortest pause between two requests for the state of a backfill.
	leastPollPause = 200 * time.Millisecond
	// pollPauseFactor makes a pause so many times as long as the request before it, to spare a busy server.
	pollPauseFactor = 10
)

func backfillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backfill ARCHIVE",
		Short: "Index the images that an archive already holds",
		Long: `Backfill lists an archive, and fetches the images that Akin does not know yet.
It slows down when the archive answers more slowly, gives way to new images,
and writes no reports unless asked. A server goes on with it when this command
is interrupted, and after a restart. With no server the command does the work
itself, and goes on where it was when it is run again.`,
		Example: "  akin backfill main --from 2023-01-01 --rate 5\n" +
			"  akin backfill main --pause\n" +
			"  akin backfill main --resume",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	var plan api.BackfillPlan
	cmd.Flags().StringVar(&plan.From, "from", "", "only studies from this `date`, YYYY-MM-DD")
	cmd.Flags().StringVar(&plan.To, "to", "", "only studies up to this `date`")
	cmd.Flags().Float64Var(&plan.Rate, "rate", 0, "the most images to fetch in a second (default: the archive's pace)")
	cmd.Flags().BoolVar(&plan.WriteReports, "write-reports", false, "report the images as if they were new")
	stop := cmd.Flags().Bool("stop", false, "stop the archive's backfill")
	pause := cmd.Flags().Bool("pause", false, "make the archive's backfill wait until it is resumed")
	resume := cmd.Flags().Bool("resume", false, "go on with a paused or stopped backfill, with its dates and its rate")
	for _, other := range []string{"from", "to", "rate", "write-reports", "stop"} {
		cmd.MarkFlagsMutuallyExclusive("pause", "resume", other)
	}

	return withClient(cmd, createIfAbsent, func(c *client, args []string) error {
		name := args[0]
		path := archivePath(name) + "/backfill"
		var err error
		switch {
		case *stop:
			_, err = request[api.State](c, "DELETE "+path, nil, nil)
		case *pause:
			_, err = request[api.State](c, "POST "+path+"/pause", nil, nil)
		case *resume:
			_, err = request[api.State](c, "POST "+path+"/resume", nil, nil)
		default:
			_, err = request[api.State](c, "PUT "+path, nil, plan)
		}
		if err != nil || *stop || *pause {
			return err
		}
		return followBackfill(cmd, c, out, name)
	})
}

// followBackfill waits for an archive's backfill, and prints its outcome. Without a server, it does the work itself.
func followBackfill(cmd *cobra.Command, c *client, out *printer, name string) error {
	if c.standalone() {
		stopWorking := startBackfillWorker(c, name)
		defer stopWorking()
	}
	status, err := waitForBackfill(cmd, c, name)
	if err != nil {
		return err
	}
	for _, gap := range status.Backfill.Gaps {
		notef(cmd, "may be incomplete: %s", gap)
	}
	t := newNameValueTable()
	t.add("listed", status.Backfill.Listed)
	t.add("fetched", status.Backfill.Fetched)
	t.add("images", status.Images)
	t.add("failed", status.Failed)
	return out.printNameValues(t)
}

// startBackfillWorker does an archive's backfill in this process. The function that it returns stops the work,
// and waits until it has ended.
func startBackfillWorker(c *client, archiveName string) (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	var running sync.WaitGroup
	running.Go(func() { c.local.RunBackfills(ctx, archiveName) })
	return func() {
		cancel()
		running.Wait()
	}
}

// waitForBackfill shows a backfill's progress and faults until it is done, and any reports that it asks for are sent.
// It returns the archive's status at the end.
func waitForBackfill(cmd *cobra.Command, c *client, name string) (api.ArchiveStatus, error) {
	bar := newProgressBar(cmd, "instances checked")
	defer bar.finish()
	var lastFaults map[string]string
	for {
		start := time.Now()
		all, err := getStatus(c)
		if c.ctx.Err() != nil {
			return api.ArchiveStatus{}, errors.New("interrupted; the same command takes the backfill up again")
		}
		if err != nil {
			return api.ArchiveStatus{}, err
		}
		status, _ := findArchive(all, name)
		if status.Backfill == nil {
			return api.ArchiveStatus{}, errors.New("the backfill was stopped")
		}
		if status.Backfill.Paused {
			return api.ArchiveStatus{}, errors.New("the backfill was paused; --resume goes on with it")
		}
		awaitsReports := status.Backfill.WriteReports && status.ReportsDue > 0
		if status.Backfill.Done && !awaitsReports {
			return status, nil
		}

		// A standalone command has the faults in its own log already.
		fault := cmp.Or(status.Faults["backfill"], status.Faults["connection"])
		if fault != "" && !maps.Equal(status.Faults, lastFaults) && !c.standalone() {
			notef(cmd, "waiting for the archive: %s", fault)
		}
		lastFaults = status.Faults
		bar.update(int(status.Backfill.Checked), cmp.Or(int(status.Backfill.Total), unknownTotal))
		time.Sleep(max(leastPollPause, pollPauseFactor*time.Since(start)))
	}
}
