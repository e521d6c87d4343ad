// Package reporttext keeps the radiologists' own reports, and quotes them beside the images that they are about.
//
// It takes the reports that come as HL7 messages. Those that are structured reports in an archive come through ingest,
// like any object. Below it, hl7 speaks the protocol, and mention finds the words that a report does not negate.
package reporttext

import (
	"context"
	"strings"
	"time"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/reporttext/mention"
	"example.com/akin/sidecar/store"
)

// Texts is safe for concurrent use.
type Texts struct {
	cfg *config.Config
	db  *store.Store
}

// New returns the report texts of an installation.
func New(cfg *config.Config, db *store.Store) *Texts { return &Texts{cfg: cfg, db: db} }

// Of returns the reports that are in force for an image, newest first.
func (t *Texts) Of(ctx context.Context, i *record.Instance) ([]*record.ReportText, error) {
	candidates, err := t.db.CandidateTexts(ctx, i)
	return record.TextsInForce(i, candidates), err
}

// maxSentenceLength is in characters. A report without full stops is one long sentence.
const maxSentenceLength = 400

// Sentence returns the sentence of an image's reports that mentions the most of some words.
// If none does, it returns the one that stands for the newest report, or "" if there is no report.
func (t *Texts) Sentence(ctx context.Context, i *record.Instance, words []string) (string, error) {
	texts, err := t.Of(ctx, i)
	if err != nil || len(texts) == 0 {
		return "", err
	}
	var best string
	var most int
	if len(words) > 0 {
		for _, text := range texts {
			sentence, mentioned := mention.Matching(text.Text, words)
			if mentioned > most {
				best = sentence
				most = mentioned
			}
		}
	}
	if best == "" {
		best = mention.Lead(texts[0].Text)
	}
	if characters := []rune(best); len(characters) > maxSentenceLength {
		return strings.TrimSpace(string(characters[:maxSentenceLength])) + "…", nil
	}
	return best, nil
}

// Refusal is the latest message that got a negative acknowledgement. It is stored as JSON.
type Refusal struct {
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
}

// Status is the state of the report texts, on all nodes.
type Status struct {
	// LastReceived is zero if there is no text.
	LastReceived time.Time
	// Unmatched counts the messages that wait for their images.
	Unmatched int
	// LastRefusal is zero if no message has been refused.
	LastRefusal Refusal
}

const lastRefusalNote = "last refusal"

func (t *Texts) notes() store.Notes { return t.db.Notes("report text") }

// Status returns the present state.
func (t *Texts) Status(ctx context.Context) (status Status, err error) {
	status.LastReceived, err = t.db.LastTextReceived(ctx)
	if err != nil {
		return status, err
	}
	status.Unmatched, err = t.db.CountUnmatchedMessages(ctx)
	if err != nil {
		return status, err
	}
	_, err = t.notes().Get(ctx, lastRefusalNote, &status.LastRefusal)
	return status, err
}

// NoteRefusal keeps the reason why a message was refused, for the status.
func (t *Texts) NoteRefusal(ctx context.Context, reason string) error {
	return t.notes().Put(ctx, map[string]any{lastRefusalNote: Refusal{At: time.Now().UTC(), Reason: reason}})
}

// DeleteUnmatched removes the messages that have waited too long for their images.
func (t *Texts) DeleteUnmatched(ctx context.Context, now time.Time) error {
	return t.db.DeleteUnmatchedMessages(ctx, now.AddDate(0, 0, -t.cfg.ReportText.UnmatchedDays))
}
