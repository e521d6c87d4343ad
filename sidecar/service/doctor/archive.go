package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
)

const (
	// queriesTimeout is how long an archive that is known to answer may take over the real queries.
	queriesTimeout = 2 * time.Minute
	// maxPagesTried is how many pages of a listing are searched for an instance with which to try the other requests.
	maxPagesTried = 3
)

// askArchive makes the requests that a server would make of an archive, except that it stores nothing.
func askArchive(ctx context.Context, pacs archive.Archive, cfg *config.Archive) (string, error) {
	if err := tryConnection(ctx, pacs, cfg); err != nil {
		return "", err
	}
	detail := "answers"
	if cfg.Kind != config.Folder {
		findings, err := tryQueries(ctx, pacs, cfg)
		if err != nil {
			return "", err
		}
		detail += "; " + findings
	}
	if _, hasFeed := pacs.(archive.Feed); !hasFeed {
		detail += "; it must publish events or push, as Akin does not poll it"
	}
	if !cfg.WriteReports {
		detail += "; it gets no reports, as write_reports is off"
	}
	return detail, nil
}

// tryConnection checks that an archive answers a ping and a query, and that Orthanc answers a poll too.
func tryConnection(ctx context.Context, pacs archive.Archive, cfg *config.Archive) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err := pacs.Ping(ctx); err != nil {
		return err
	}
	// A DIMSE archive answers anyone's C-ECHO, but only the queries of the AE titles that it knows.
	madeUp := event.Instance{
		StudyInstanceUID:  dicomio.NewUID(),
		SeriesInstanceUID: dicomio.NewUID(),
		SOPInstanceUID:    dicomio.NewUID(),
	}
	if _, err := pacs.Holds(ctx, madeUp); err != nil {
		return err
	}
	if feed, hasFeed := pacs.(archive.Feed); hasFeed && cfg.Kind == config.Orthanc {
		ignoreChanges := func(archive.Changes) error { return nil }
		_, err := feed.Poll(ctx, ignoreChanges)
		return err
	}
	return nil
}

// tryQueries lists the archive as a poll and as a backfill would, and asks about one instance that it has found.
func tryQueries(ctx context.Context, pacs archive.Archive, cfg *config.Archive) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queriesTimeout)
	defer cancel()
	scopes := []archive.Scope{{ExceptModalities: intake.OtherModalities}}
	if _, hasFeed := pacs.(archive.Feed); hasFeed && cfg.Kind != config.Orthanc {
		firstPolledDay := time.Now().AddDate(0, 0, -cfg.PollDays).Format("20060102")
		scopes = append(scopes, archive.Scope{From: firstPolledDay, ExceptModalities: intake.OtherModalities})
	}
	var found archive.Changes
	for _, scope := range scopes {
		if err := listUntilFound(ctx, pacs, scope, &found); err != nil {
			return "", fmt.Errorf("listing its studies: %w", err)
		}
	}

	switch {
	case len(found.Stored) == 0 && len(found.Incomplete) > 0:
		return "", errors.New("listing its studies: " + found.Incomplete[0])
	case len(found.Stored) == 0:
		return "its listing shows no image with which to try a fetch", nil
	}
	findings, err := tryInstance(ctx, pacs, cfg, found.Stored[0])
	if len(found.Incomplete) > 0 {
		findings += "; a listing may lack instances: " + found.Incomplete[0]
	}
	return findings, err
}

// listUntilFound adds the first pages of a listing to found, up to the first that has an instance.
func listUntilFound(ctx context.Context, pacs archive.Archive, scope archive.Scope, found *archive.Changes) error {
	cursor := ""
	for range maxPagesTried {
		page, next, err := pacs.List(ctx, scope, cursor)
		if err != nil {
			return err
		}
		found.Stored = append(found.Stored, page.Stored...)
		found.Incomplete = append(found.Incomplete, page.Incomplete...)
		if len(page.Stored) > 0 || next == "" {
			break
		}
		cursor = next
	}
	return nil
}

// tryInstance makes the requests about one instance that indexing, reconciliation and reports need.
func tryInstance(ctx context.Context, pacs archive.Archive, cfg *config.Archive, i event.Instance) (string, error) {
	held, err := pacs.Holds(ctx, i)
	if err != nil {
		return "", fmt.Errorf("asking for an instance that it lists: %w", err)
	}
	if !held {
		return "", fmt.Errorf("it lists the instance %s, but a query for that UID does not find it", i.SOPInstanceUID)
	}
	if cfg.WriteReports {
		if _, err := pacs.ReportsIn(ctx, i.StudyInstanceUID); err != nil {
			return "", fmt.Errorf("listing the reports in a study: %w", err)
		}
	}
	if cfg.Retrieve == config.ByMove {
		return "it lists its studies; C-MOVE is not tried, as only a server can take the object", nil
	}
	if _, err := pacs.Fetch(ctx, i); err != nil {
		return "", fmt.Errorf("fetching the instance %s: %w", i.SOPInstanceUID, err)
	}
	return "it lists its studies and sends an instance", nil
}
