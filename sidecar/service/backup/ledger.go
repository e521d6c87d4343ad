package backup

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store/ledger"
)

// ledgerSearch says where a restore looks for the ledger.
type ledgerSearch struct {
	// target is the ledger of the folder that is being restored.
	target ledger.File
	// named is the ledger that the operator named, if any.
	named ledger.File
	// recorded is what the backup knows of its ledger.
	recorded service.LedgerReference
	backedUp time.Time
	log      *slog.Logger
}

// newLedgerSearch starts the search for a data folder. It refuses a named file that is no ledger.
func newLedgerSearch(data, named string, log *slog.Logger) (ledgerSearch, error) {
	target, err := service.LedgerIn(data)
	search := ledgerSearch{target: target, log: log}
	if err != nil || named == "" {
		return search, err
	}
	path, err := filepath.Abs(named)
	if err != nil {
		return search, err
	}
	search.named = ledger.File(path)
	entries, err := search.named.Read()
	if err == nil && len(entries.Values(ledger.Started)) == 0 {
		const format = "%s is missing or is no ledger; name the file %q of a data folder"
		return search, fmt.Errorf(format, named, ledger.FileName)
	}
	return search, err
}

// collect adds the entries of the other ledgers to the target, and returns all that the target then has.
// It also tells whether those are all the entries that have been made since the backup.
func (s ledgerSearch) collect() (entries ledger.Entries, complete bool, err error) {
	own, err := s.target.Read()
	if err != nil {
		return nil, false, err
	}
	entries = slices.Clone(own)
	var sources []ledger.File
	for _, file := range slices.Compact([]ledger.File{s.named, s.recorded.Path}) {
		found, err := file.Read()
		if err != nil {
			s.log.Warn("a ledger cannot be used", "error", err)
			continue
		}
		// Another installation may have taken the place of the one that was backed up.
		belongs := file == s.named || found.Has(ledger.Started, s.recorded.ID)
		if belongs && file != s.target && len(found) > 0 {
			entries = append(entries, found.Without(entries)...)
			sources = append(sources, file)
		}
	}
	if err := s.target.Append(entries.Without(own)...); err != nil {
		return nil, false, err
	}

	hasStart := s.recorded.ID != "" && entries.Has(ledger.Started, s.recorded.ID)
	complete = hasStart && !s.continuesElsewhere(entries)
	s.markCopied(sources)
	return entries, complete, nil
}

// markCopied notes in each source that its entries continue in the target. Otherwise a second restore of the same
// backup would take a source for complete, and miss what the restored installation has erased.
func (s ledgerSearch) markCopied(sources []ledger.File) {
	value := fmt.Sprintf("%s %s", time.Now().UTC().Format(time.RFC3339Nano), s.target)
	for _, source := range sources {
		if err := source.Append(ledger.Entry{Kind: ledger.Copied, Value: value}); err != nil {
			s.log.Warn("do not use this ledger for another restore, as it cannot be marked as copied", "error", err)
		}
	}
}

// continuesElsewhere tells whether a restore since the backup has made a copy of the ledger that has more entries,
// or that can no longer be read. Those entries are not applied, as the copy may have been only a rehearsal.
func (s ledgerSearch) continuesElsewhere(entries ledger.Entries) bool {
	for _, value := range entries.Values(ledger.Copied) {
		timestamp, path, _ := strings.Cut(value, " ")
		copiedAt, err := time.Parse(time.RFC3339Nano, timestamp)
		if err == nil && copiedAt.Before(s.backedUp) {
			continue
		}
		if !s.coversCopy(entries, ledger.File(path)) {
			s.log.Warn("an earlier restore continued the ledger in another file, which differs or is gone", "file", path)
			return true
		}
	}
	return false
}

// coversCopy tells whether the entries include all that a copy of the ledger has.
func (s ledgerSearch) coversCopy(entries ledger.Entries, file ledger.File) bool {
	copied, err := file.Read()
	if err != nil || !copied.Has(ledger.Started, s.recorded.ID) {
		return false
	}
	return len(copied.Without(entries)) == 0
}
