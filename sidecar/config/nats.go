package config

import (
	"errors"
	"fmt"

	"example.com/akin/plugin/event"
)

// NATS names an outside server, or sets up the embedded one.
type NATS struct {
	URL         string `toml:"url"`
	Credentials Secret `toml:"credentials"`
	// Replicas is the number of copies of each stream that Akin makes.
	// 0 means three where the servers are a cluster, and otherwise one.
	Replicas int `toml:"replicas"`
	// Results are the kinds of result event to publish. Nil stands for all, and an empty list for none.
	Results []event.Kind `toml:"results"`
	// EventsMB and ResultsMB are the limits of the streams that Akin makes. 0 leaves the choice to Akin.
	EventsMB  int64 `toml:"events_mb"`
	ResultsMB int64 `toml:"results_mb"`
	Endpoint
}

// PublishesResults tells whether there are results to publish, and a server on which another program could read them.
func (n *NATS) PublishesResults() bool {
	turnedOff := n.Results != nil && len(n.Results) == 0
	return !turnedOff && (n.URL != "" || n.Listen != "")
}

func (n *NATS) complete(dir string) error {
	if err := n.Credentials.ReadNATS(dir); err != nil {
		return fmt.Errorf("credentials: %w", err)
	}
	const maxStreamMB = 1 << 30
	if err := errors.Join(
		checkResultKinds("results", n.Results),
		checkRange("events_mb", n.EventsMB, 0, maxStreamMB),
		checkRange("results_mb", n.ResultsMB, 0, maxStreamMB),
	); err != nil {
		return err
	}
	const maxReplicas = 5 // This is JetStream's limit.
	replicatesEmbedded := n.Replicas > 1 && n.URL == ""
	switch {
	case n.Replicas < 0 || n.Replicas > maxReplicas || replicatesEmbedded:
		return errors.New("replicas must be from 1 to 5, and above 1 needs url")
	case n.Listen != "" && n.URL != "":
		return errors.New("set url for an outside server or listen for the embedded one, not both")
	case n.Listen != "" && (n.Credentials == "" || n.Credentials.IsCredsFile()):
		return errors.New(`listen needs credentials, as "user:password" or a token`)
	}
	return n.Endpoint.complete(dir)
}
