package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/akin/plugin/event"
)

const (
	// resultStreamName is the name of the stream of results, if Akin creates it.
	resultStreamName = "AKIN_RESULTS"
	// resultStreamDescription tells Akin's own stream from one that an operator has made under the same name.
	resultStreamDescription = "Akin's results, as CloudEvents"
	// The stream drops its oldest results when they pass this age, or when it reaches its limit in bytes.
	resultStreamAge = 14 * 24 * time.Hour

	resultTimeout = 5 * time.Second
)

// allResults is the subject filter for the result events of every archive.
var allResults = event.ResultSubject("*", event.Any)

// CheckResults returns nil if results published now are kept. A stream that the operator has made for them is used
// as it is. If there is none, it creates one.
func (b *Bus) CheckResults(ctx context.Context) error {
	if err := b.checkConnected(); err != nil {
		return err
	}
	b.creatingStream.Lock()
	defer b.creatingStream.Unlock()
	name, err := b.js.StreamNameBySubject(ctx, allResults)
	if err == nil {
		stream, err := b.js.Stream(ctx, name)
		if err != nil {
			return err
		}
		info := stream.CachedInfo()
		if info.Config.Description == resultStreamDescription {
			b.applyLimit(ctx, info, b.cfg.ResultsMB)
		}
		return b.checkOperatorsStream(ctx, info.Config)
	}
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("looking for the stream of results: %w", err)
	}
	settings := jetstream.StreamConfig{
		Name:        resultStreamName,
		Description: resultStreamDescription,
		Subjects:    []string{allResults},
		Retention:   jetstream.LimitsPolicy,
		MaxAge:      resultStreamAge,
		Discard:     jetstream.DiscardOld,
	}
	_, err = b.createStream(ctx, settings, b.cfg.ResultsMB)
	return err
}

// checkOperatorsStream refuses a stream that holds the storage events too, if results could fill it.
// They would then push waiting storage events out, or keep new ones from coming in.
func (b *Bus) checkOperatorsStream(ctx context.Context, settings jetstream.StreamConfig) error {
	storageStream, err := b.js.StreamNameBySubject(ctx, allEvents)
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	if storageStream != settings.Name {
		return nil
	}
	if settings.MaxBytes > 0 || settings.MaxMsgs > 0 {
		const format = "the stream %s is limited in size, and takes storage events and results; narrow its subjects to %s"
		return fmt.Errorf(format, settings.Name, allEvents)
	}
	return nil
}

// PublishResult returns once a stream has stored a result. The stream drops one whose ID it has lately seen.
func (b *Bus) PublishResult(ctx context.Context, subject, id, mediaType string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, resultTimeout)
	defer cancel()
	if !b.resultsChecked.Load() {
		if err := b.CheckResults(ctx); err != nil {
			return err
		}
	}
	message := &nats.Msg{Subject: subject, Header: nats.Header{"Content-Type": {mediaType}}, Data: body}
	_, err := b.js.PublishMsg(ctx, message, jetstream.WithMsgID(id))
	b.resultsChecked.Store(err == nil)
	if err != nil {
		return fmt.Errorf("no stream has stored the result; may Akin publish to %s? %w", allResults, err)
	}
	return nil
}
