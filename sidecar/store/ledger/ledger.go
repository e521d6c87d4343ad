// Package ledger keeps the file that lists whom an installation has forgotten, and which tokens it has ended.
//
// The database knows the same, but a restore takes the database back in time. The ledger is no part of a backup and
// only grows, so it can tell a restored database what it has missed. It has keyed hashes, and names nobody.
package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/akin/sidecar/store/blob"
)

// FileName is the name of the ledger in a data folder.
const FileName = "ledger"

// Kind says what an entry records.
type Kind string

const (
	// Started has a random ID. The ledger has all that happened after a database recorded this ID.
	Started Kind = "started"
	// Copied has a time and a path. A restore then copied the ledger to that path, where the copy may have grown.
	Copied Kind = "copied"
	// ForgottenPatient has the blocklist hash of a patient.
	ForgottenPatient Kind = "patient"
	// ForgottenInstance has the blocklist hash of one of a forgotten patient's objects.
	ForgottenInstance Kind = "instance"
	// RevokedToken has the keyed hash of a token's first secret.
	RevokedToken Kind = "revoked"
	// ReplacedSecret has the keyed hash of a secret that ended when its token was renewed.
	ReplacedSecret Kind = "replaced"
)

// Entry is one line of a ledger: the kind, a space and the value.
type Entry struct {
	Kind  Kind
	Value string
}

// Entries is the content of a ledger.
type Entries []Entry

// Values returns the values of the entries of one kind.
func (entries Entries) Values(kind Kind) []string {
	var values []string
	for _, entry := range entries {
		if entry.Kind == kind {
			values = append(values, entry.Value)
		}
	}
	return values
}

// Has tells whether there is an entry with this kind and value.
func (entries Entries) Has(kind Kind, value string) bool {
	return slices.Contains(entries, Entry{Kind: kind, Value: value})
}

// Without returns the entries that are not among the others, each once.
func (entries Entries) Without(others Entries) Entries {
	seen := map[Entry]bool{}
	for _, entry := range others {
		seen[entry] = true
	}
	var rest Entries
	for _, entry := range entries {
		if !seen[entry] {
			rest = append(rest, entry)
		}
		seen[entry] = true
	}
	return rest
}

// File is the path of a ledger.
type File string

// None is the ledger of a cluster, which keeps none. It is always empty.
const None File = ""

// Read returns the entries. A ledger that does not exist has none.
func (f File) Read() (Entries, error) {
	if f == None {
		return nil, nil
	}
	content, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the ledger: %w", err)
	}
	var entries Entries
	for line := range strings.Lines(string(content)) {
		kind, value, found := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if found {
			entries = append(entries, Entry{Kind: Kind(kind), Value: value})
		}
	}
	return entries, nil
}

// Start makes the ledger if need be, and adds a [Started] entry. No other process may be writing to the ledger.
func (f File) Start(id string) error {
	if _, err := os.Lstat(string(f)); errors.Is(err, fs.ErrNotExist) {
		// This makes the file's name durable, which appending does not.
		if err := blob.WriteFile(string(f), nil, 0o600); err != nil {
			return fmt.Errorf("making the ledger: %w", err)
		}
	}
	return f.Append(Entry{Kind: Started, Value: id})
}

// Append adds entries, and returns once they are on disk.
func (f File) Append(entries ...Entry) error {
	if f == None || len(entries) == 0 {
		return nil
	}
	// The first line break ends any line that a crash has cut short. Such a line matches nothing.
	lines := []byte("\n")
	for _, entry := range entries {
		lines = fmt.Appendf(lines, "%s %s\n", entry.Kind, entry.Value)
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("writing the ledger: %w", err)
	}
	_, writeErr := file.Write(lines)
	syncErr := file.Sync()
	closeErr := file.Close()
	if err := errors.Join(writeErr, syncErr, closeErr); err != nil {
		return fmt.Errorf("writing the ledger: %w", err)
	}
	return nil
}
