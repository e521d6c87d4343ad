package api

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/internal/version"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

func (s *server) statusRoutes() {
	handle(s, (*call).getStatus, operation{
		id:      "status",
		route:   "GET " + Prefix + "/status",
		summary: "Get the state of the model and of each archive",
		role:    access.Reader,
	})
}

// Status is the state of an installation.
type Status struct {
	Version         string          `json:"version"`
	Serving         bool            `json:"serving" doc:"False where a command has opened the installation, and no server or node is running"`
	Model           string          `json:"model,omitempty"`
	Encoder         string          `json:"encoder,omitempty"`
	Tagging         string          `json:"tagging" doc:"Whether images are tagged, and if not, why"`
	ReportThreshold float64         `json:"report_threshold"`
	Images          int             `json:"images"`
	Archives        []ArchiveStatus `json:"archives"`

	Destinations []DestinationStatus `json:"destinations,omitempty" doc:"Only for an administrator"`

	ReportText *ReportTextIntake `json:"report_text,omitempty" doc:"Absent without the grant report_text, and where none is taken or stored"`

	Restore string `json:"restore,omitempty" doc:"What to do after a restore that has locked the users out"`
}

// ArchiveStatus is the state of the work for one archive.
type ArchiveStatus struct {
	Name         string            `json:"name"`
	Kind         string            `json:"kind" doc:"Empty for imported files, and for an archive that is not configured"`
	WriteReports bool              `json:"write_reports"`
	Images       int               `json:"images"`
	Unfilled     int               `json:"unfilled" doc:"Images from an earlier version that are not yet prepared for look-up"`
	Waiting      int               `json:"waiting" doc:"Events and pushed objects that are not yet handled"`
	OldestWait   float64           `json:"oldest_wait_seconds"`
	Spooled      int               `json:"spooled" doc:"Pushed objects that the archive is not yet seen to hold"`
	Skipped      int               `json:"skipped"`
	Failed       int               `json:"failed" doc:"Dead letters, refused reports, and pushed objects that clash or were refused"`
	ReportsSent  int               `json:"reports_sent"`
	ReportsDue   int               `json:"reports_pending"`
	Backfill     *Backfill         `json:"backfill,omitempty"`
	Faults       map[string]string `json:"faults,omitempty" doc:"What is failing now, with its last error"`

	StoppedBackfill *Backfill `json:"stopped_backfill,omitempty" doc:"In place of backfill, once that is stopped"`
}

func (c *call) getStatus(ctx context.Context, _ *noInput) (*Status, error) {
	return c.statusWithin(ctx, c.Rights)
}

// statusWithin returns the status, with only the archives and the kinds of image that some rights let one see.
func (s *server) statusWithin(ctx context.Context, rights access.Rights) (*Status, error) {
	versions := s.Radiographs.Versions()
	tagging, err := s.Learner.Explain(ctx)
	if err != nil {
		return nil, err
	}
	// The backlogs come before the images, so that an object which is indexed meanwhile shows in one or both.
	backlogs, err := s.Ingest.Backlogs(ctx)
	if err != nil {
		return nil, err
	}
	images, err := s.Catalogue.CountByArchive(ctx, rights.Narrow(record.Filter{}))
	if err != nil {
		return nil, err
	}
	unfilled, err := s.Catalogue.CountUnfilled(ctx, rights.Narrow(record.Filter{}))
	if err != nil {
		return nil, err
	}
	serving, err := s.Serving(ctx)
	if err != nil {
		return nil, err
	}

	// An archive that is not configured may still have images or events.
	names := slices.Collect(maps.Keys(s.Config.Archives))
	names = slices.AppendSeq(names, maps.Keys(images))
	names = slices.AppendSeq(names, maps.Keys(backlogs))
	slices.Sort(names)

	out := &Status{
		Version:         version.String(),
		Serving:         serving,
		Model:           versions.Model,
		Encoder:         versions.Encoder,
		Tagging:         tagging,
		ReportThreshold: s.Config.ReportThreshold,
		Archives:        []ArchiveStatus{},
	}
	out.ReportText, err = s.reportTextStatus(ctx, rights)
	if err != nil {
		return nil, err
	}
	out.Restore, err = s.restoreNotice(ctx)
	if err != nil {
		return nil, err
	}
	out.Destinations, err = s.destinationsWithin(ctx, rights)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Compact(names) {
		if !rights.Sees(name) {
			continue
		}
		backlog := backlogs[name]
		status := ArchiveStatus{Name: name, Images: images[name], Unfilled: unfilled[name], Waiting: backlog.Count}
		if !backlog.Oldest.IsZero() {
			status.OldestWait = time.Since(backlog.Oldest).Seconds()
		}
		if err := s.addLaneState(ctx, &status); err != nil {
			return nil, err
		}
		if err := s.addCounts(ctx, &status, rights); err != nil {
			return nil, err
		}
		out.Images += status.Images
		out.Archives = append(out.Archives, status)
	}
	return out, nil
}

// visibleReports is the part of the outbox that a caller may see.
type visibleReports interface {
	Count(ctx context.Context, archive string) (outbox.Counts, error)
	Failed(ctx context.Context, archives []string, limit int) ([]*record.Report, error)
	Retry(ctx context.Context, archive, uid string) (int, error)
}

func (s *server) reportsWithin(rights access.Rights) visibleReports {
	if rights.SeesKind(record.Cervigram) {
		return s.Outbox
	}
	return s.Outbox.Tags()
}

// addCounts adds the numbers of an archive's reports, and of its objects that are not in the catalogue.
func (s *server) addCounts(ctx context.Context, status *ArchiveStatus, rights access.Rights) error {
	objects, err := s.Ingest.Count(ctx, status.Name)
	if err != nil {
		return err
	}
	reports, err := s.reportsWithin(rights).Count(ctx, status.Name)
	if err != nil {
		return err
	}
	pushes, err := s.failedPushesWithin(ctx, rights, []string{status.Name})
	if err != nil {
		return err
	}
	status.Spooled = objects.Spooled
	status.Skipped = objects.Skipped
	status.Failed = objects.DeadLetters + reports.Failed + len(pushes)
	addRefusedPushes(status, pushes)
	status.ReportsSent = reports.Sent
	status.ReportsDue = reports.Pending
	return nil
}

// addLaneState adds an archive's settings, its faults and its backfill.
func (s *server) addLaneState(ctx context.Context, status *ArchiveStatus) error {
	lane := s.Ingest.Lane(status.Name)
	if lane == nil {
		if status.Name != config.Imported && status.Waiting > 0 {
			status.Faults = map[string]string{
				"configuration": "events name this archive, but it is not configured; they are kept until it is",
			}
		}
		return nil
	}

	status.Kind = lane.Link.Config.Kind
	status.WriteReports = lane.Link.Config.WriteReports
	faults, err := s.Faults(ctx, lane.Link)
	if err != nil {
		return err
	}
	status.Faults = faults
	refusal, err := s.Outbox.Refusal(ctx, status.Name)
	if err != nil {
		return err
	}
	if refusal != "" {
		status.Faults["reports"] = refusal
	}
	job, err := lane.Backfiller.Latest(ctx)
	if err != nil {
		return err
	}
	if job == nil {
		return nil
	}
	if job.Stopped {
		status.StoppedBackfill = presentBackfill(job)
	} else {
		status.Backfill = presentBackfill(job)
	}
	return nil
}
