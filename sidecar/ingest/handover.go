package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/internal/background"
	"example.com/akin/sidecar/record"
)

const (
	// Pushed objects are announced once none has come for quietTime, so that a sender in full flow gets the processors
	// to itself. A steady stream puts that off by longestBurst at most.
	quietTime    = 50 * time.Millisecond
	longestBurst = 5 * time.Second
	// lostSignalPause is how long an arrival waits if its signal was lost between two nodes.
	lostSignalPause = 10 * time.Second
	// overdue is the age at which a pushed object that its archive lacks is worth an operator's notice.
	overdue = 24 * time.Hour
)

// handover sees the objects that were pushed for one archive through the spool. It publishes an event for each,
// forwards it if the archive is configured so, and releases it once the archive is seen to hold it.
// It keeps one that clashes with the archive's object, or that waits for the archive's storage commitment.
type handover struct {
	*indexer
	// commitmentDue is raised when the archive is to be asked for storage commitment.
	commitmentDue background.Signal
}

func (h *handover) run(ctx context.Context) {
	monitor := h.link.Monitor
	var duties sync.WaitGroup
	duties.Go(func() { monitor.Repeat(ctx, "announcing pushed objects", h.parts.Spool.Arrived, h.announce) })
	duties.Go(func() { monitor.Repeat(ctx, "spool", h.originalsDue, h.releaseDue) })
	duties.Go(func() { monitor.Repeat(ctx, "spool watch", nil, h.watchOverdue) })
	if h.committer() != nil {
		duties.Go(func() { monitor.Repeat(ctx, "asking for storage commitment", &h.commitmentDue, h.askForCommitment) })
		duties.Go(func() { monitor.Repeat(ctx, "storage commitment watch", nil, h.watchCommitment) })
	}
	duties.Wait()
}

// announce publishes the events of the originals that have none yet.
func (h *handover) announce(ctx context.Context) (time.Duration, error) {
	h.waitForQuiet(ctx)
	for {
		if err := h.parts.Spool.Record(ctx); err != nil {
			return 0, err
		}
		originals, err := h.parts.Store.UnannouncedOriginals(ctx, h.name)
		if err != nil || len(originals) == 0 {
			return lostSignalPause, err
		}
		var changes archive.Changes
		for _, o := range originals {
			changes.Stored = append(changes.Stored, o.Instance)
		}
		if err := h.bus.Publish(ctx, eventsOf(h.name, changes)...); err != nil {
			return 0, err
		}
		if err := h.parts.Store.MarkAnnounced(ctx, originals); err != nil {
			return 0, err
		}
		h.originalsDue.Raise()
	}
}

func (h *handover) waitForQuiet(ctx context.Context) {
	for start := time.Now(); time.Since(start) < longestBurst; {
		arrived := h.parts.Spool.Arrived.Next()
		if !background.Sleep(ctx, quietTime, nil) {
			return
		}
		select {
		case <-arrived:
		default:
			return
		}
	}
}

// releaseDue asks the archive about the originals that are due, and releases those that it holds.
func (h *handover) releaseDue(ctx context.Context) (time.Duration, error) {
	due, err := h.parts.Store.DueOriginals(ctx, h.name, time.Now())
	if err != nil || len(due) == 0 {
		return time.Second, err
	}
	if cfg := h.link.Config; cfg.BuiltIn || !cfg.Forward {
		// No other system waits for these objects, so those that are still to be indexed go first.
		h.parts.Priority.WaitForLive(ctx)
	}
	// One request then covers the whole batch.
	defer h.commitmentDue.Raise()
	for _, o := range due {
		if err := h.releaseOrPostpone(ctx, o); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (h *handover) releaseOrPostpone(ctx context.Context, o *record.Original) error {
	held, err := h.handOver(ctx, o)
	if held || o.Clash != "" {
		// The reports about the image have waited to learn what the archive holds.
		defer h.parts.Outbox.Wake()
	}
	_, refused := errors.AsType[archive.ObjectError](err)
	o.Error = ""
	switch {
	case refused:
		o.Error = err.Error()
		h.link.Log.Warn("a pushed object stays in the spool", "instance", o.SOPInstanceUID, "error", err)
	case err != nil:
		return err
	case held && h.committer() == nil:
		return h.release(ctx, o)
	case o.Held && !held:
		// The archive has lost the object before it committed to it, so that is due for forwarding again.
		o.Forwarded = false
	}
	o.Held = held

	// The longer an object has waited, the less often the archive is asked about it.
	o.Checks++
	byAge := min(time.Since(o.Received)/10, overdue)
	pause := max(background.Backoff(o.Checks, background.LongestRetry), byAge)
	if o.Held {
		pause = max(pause, h.link.Config.CommitmentWait.Duration)
	}
	o.Due = time.Now().Add(pause)
	return h.parts.Store.PostponeOriginal(ctx, o)
}

// handOver tells whether the archive holds an original, after forwarding it if that is due.
// It sets the original's fields Forwarded and Clash, and does not save them.
func (h *handover) handOver(ctx context.Context, o *record.Original) (held bool, err error) {
	if !o.Forwarded && !h.parts.Spool.Overwrites(o) {
		found, err := h.locate(ctx, o.Instance)
		if err != nil {
			return false, err
		}
		if found != nil {
			return h.compareWithArchive(ctx, o, *found)
		}
	}

	due, err := h.isDueForForwarding(ctx, o)
	if err != nil {
		return false, err
	}
	// An archive that does not commit to what Akin has sent it may have a damaged copy.
	sendAgain := o.Forwarded && o.FailureReason != 0
	if due || sendAgain {
		if err := h.forward(ctx, o); err != nil {
			return false, err
		}
	}
	if !o.Forwarded {
		return false, nil
	}
	return h.confirmForwarded(ctx, o)
}

// isDueForForwarding tells whether to send the archive an original that it lacks.
// Of several under one UID, only the first is sent, and the others are then compared with it.
func (h *handover) isDueForForwarding(ctx context.Context, o *record.Original) (bool, error) {
	// A clash is not sent even when the archive's object has gone, as a person may have deleted that on purpose.
	if !h.link.Config.Forward || o.Forwarded || o.Clash != "" {
		return false, nil
	}
	others, err := h.parts.Store.OriginalsWithUID(ctx, h.name, o.SOPInstanceUID)
	if err != nil {
		return false, err
	}
	for _, other := range others {
		comesFirst := other.Name < o.Name && other.Clash == ""
		// An object that the archive has refused gives way to a mended one, unless the sender of that is restricted.
		givesWay := other.Checks > 0 && !o.Restricted
		if other.Forwarded || (comesFirst && !givesWay) {
			return false, nil
		}
	}
	return true, nil
}

func (h *handover) forward(ctx context.Context, o *record.Original) error {
	data, err := h.parts.Spool.Read(ctx, o)
	if errors.Is(err, record.ErrNotFound) {
		// A release was cut short after it had deleted the file.
		o.Forwarded = true
		return nil
	}
	if err != nil {
		return err
	}
	err = h.link.Request(ctx, func() error { return archive.Forward(ctx, h.link.Archive, data) })
	o.Forwarded = err == nil
	return err
}

// confirmForwarded tells whether the archive holds an original that Akin has sent it.
func (h *handover) confirmForwarded(ctx context.Context, o *record.Original) (bool, error) {
	held, err := h.archiveHolds(ctx, o.Instance)
	if held && o.SOPClassUID == intake.KeyObjectSelection {
		// A rejection note counts from now on, and the archive may send no event for it.
		err = h.indexArchived(ctx, o, o.Instance)
	}
	return held && err == nil, err
}

// indexArchived brings the catalogue in line with the archive's object that has the UID of an original.
func (h *handover) indexArchived(ctx context.Context, o *record.Original, archived event.Instance) error {
	task := record.Task{Event: event.Stored, Instance: archived, Live: true, Heard: o.Received, ReplacesPushed: true}
	const firstAttempt = 1
	return h.attempt(ctx, task, firstAttempt)
}

// watchOverdue shows originals that are overdue as a fault of the archive.
func (h *handover) watchOverdue(ctx context.Context) (time.Duration, error) {
	n, fault := h.parts.Store.CountNotHeld(ctx, h.name, time.Now().Add(-overdue))
	if n > 0 {
		fault = fmt.Errorf("%d pushed objects have waited over a day for the archive to hold them; "+
			"send them there too, or set forward = true", n)
	}
	// The fault is not returned, as that would repeat the count every few seconds.
	h.link.Monitor.Record("handing over", fault)
	return time.Minute, nil
}
