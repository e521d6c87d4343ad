package service

import (
	"context"

	"example.com/akin/sidecar/outbox/results"
)

func (s *Service) resultWording() results.Wording {
	return results.Wording{Hierarchy: s.parts.Radiographs.Hierarchy(), Threshold: s.cfg.ReportThreshold}
}

// registerResults gives the outbox the stream and the webhooks that the configuration names.
func (s *Service) registerResults() {
	if s.cfg.NATS.PublishesResults() {
		// Only a server sends, and by then it has the connection.
		publish := func(ctx context.Context, subject, id, mediaType string, body []byte) error {
			return s.events.PublishResult(ctx, subject, id, mediaType, body)
		}
		s.parts.Outbox.Register(results.NewStream(s.cfg.NATS.Results, s.resultWording(), publish))
	}
	for _, webhook := range s.cfg.Webhooks {
		s.parts.Outbox.Register(results.NewWebhook(webhook, s.resultWording()))
	}
}

// QueueAsLastServer is for a command that has no configuration file. It has what the command's changes make due
// queued for the destinations of the server that ran last. Call it before any change.
func (s *Service) QueueAsLastServer(ctx context.Context) error {
	destinations, err := results.Remembered(ctx, s.storage.db, s.resultWording())
	if err != nil {
		return err
	}
	for _, to := range destinations {
		s.parts.Outbox.Register(to)
	}
	return s.parts.Router.QueueAsRemembered(ctx)
}

// prepareResults makes the stream of results, so that a consumer finds it before the first one, and notes the
// destinations for later commands. Nothing else depends on either, so a failure only goes to the log.
func (s *Service) prepareResults(ctx context.Context) {
	if err := results.Remember(ctx, s.storage.db, s.parts.Outbox.Destinations()); err != nil {
		s.log.Warn("noting the destinations of results", "error", err)
	}
	if !s.cfg.NATS.PublishesResults() {
		return
	}
	if err := s.events.CheckResults(ctx); err != nil {
		s.log.Warn("the stream of results is not usable yet; Akin tries again with the first result", "error", err)
	}
}
