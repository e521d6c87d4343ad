package service

import (
	"context"
	"maps"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// In a cluster, one worker leads each archive and meets its faults. It writes them to the database, so that the
// status and the metrics of every node show them.

// shareFaultsEvery is how often the leader looks whether its faults have changed.
const shareFaultsEvery = time.Second

const noLeaderFault = "no worker looks after this archive. Remedy: start a node with the role worker or all"

// archiveDuty returns the name of the duty that an archive's leader holds.
func archiveDuty(name string) string { return "archive " + name }

// sharedFaults has the faults of each archive's leader, under the archive's name.
func (s *Service) sharedFaults() store.Notes { return s.storage.db.Notes("faults") }

// shareFaults writes an archive's faults whenever they change, until ctx ends. The first write replaces those of the
// previous leader.
func (s *Service) shareFaults(ctx context.Context, link *archive.Link) {
	var written map[string]string
	write := func(ctx context.Context) error {
		faults := link.Monitor.Faults()
		if written != nil && maps.Equal(faults, written) {
			return nil
		}
		if err := s.sharedFaults().Put(ctx, map[string]any{link.Config.Name: faults}); err != nil {
			return err
		}
		written = faults
		return nil
	}
	s.repeat("telling the other nodes of an archive's faults", shareFaultsEvery, write)(ctx)
}

// archiveFaults returns the last error of each activity that is failing for an archive, here or on its leader.
func (s *Service) archiveFaults(ctx context.Context, link *archive.Link) (map[string]string, error) {
	faults := link.Monitor.Faults()
	reconciliationFailure, err := s.parts.Ingest.Lane(link.Config.Name).Reconciler.Failure(ctx)
	if err != nil {
		return nil, err
	}
	if reconciliationFailure != "" {
		faults["reconciliation"] = reconciliationFailure
	}
	if link.LeadersFaults == nil {
		return faults, nil
	}
	leaders, err := link.LeadersFaults(ctx)
	maps.Copy(faults, leaders)
	return faults, err
}

// leadersFaults returns the faults that an archive's leader has shared, or the fault that there is no leader.
func (s *Service) leadersFaults(ctx context.Context, name string) (faults map[string]string, err error) {
	hasLeader, err := s.storage.db.Locks().Led(ctx, archiveDuty(name))
	if err != nil {
		return nil, err
	}
	if !hasLeader {
		return map[string]string{"worker": noLeaderFault}, nil
	}
	_, err = s.sharedFaults().Get(ctx, name, &faults)
	return faults, err
}

// newLink returns the link to an archive. In a cluster it knows the faults of the archive's leader.
func (s *Service) newLink(cfg *config.Archive) *archive.Link {
	link := archive.NewLink(archive.Open(cfg, archive.NotesOf(s.storage.db, cfg.Name)), cfg, s.log)
	if s.storage.shared() {
		link.LeadersFaults = func(ctx context.Context) (map[string]string, error) { return s.leadersFaults(ctx, cfg.Name) }
	}
	return link
}
