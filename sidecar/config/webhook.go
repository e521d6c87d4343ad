package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/akin/plugin/event"
)

// defaultWebhookTimeout is the least that the Standard Webhooks specification recommends.
const defaultWebhookTimeout = 15 * time.Second

// Webhook is an HTTP endpoint that gets result events.
type Webhook struct {
	Name   string `toml:"name"`
	URL    string `toml:"url"`
	Secret Secret `toml:"secret"`
	// Events and Archives say what the webhook may hear of. Nil stands for all.
	Events   []event.Kind `toml:"events"`
	Archives []string     `toml:"archives"`
	Timeout  Duration     `toml:"timeout"`
	TLS

	signer *standardwebhooks.Webhook
}

// Sign returns the value of the header webhook-signature for a message.
func (w *Webhook) Sign(id string, at time.Time, body []byte) (string, error) {
	return w.signer.Sign(id, at, body)
}

func (c *Config) completeWebhooks(dir string) error {
	var names []string
	for n, w := range c.Webhooks {
		if !event.ValidArchive(w.Name) {
			return fmt.Errorf("webhook number %d: name must have 1 to 48 letters, digits, - and _", n+1)
		}
		if slices.Contains(names, w.Name) {
			return fmt.Errorf("two webhooks have the name %s", w.Name)
		}
		names = append(names, w.Name)
		if err := w.complete(dir, c.Archives); err != nil {
			return fmt.Errorf("webhook %s: %w", w.Name, err)
		}
	}
	return nil
}

func (w *Webhook) complete(dir string, archives map[string]*Archive) error {
	if address, err := url.Parse(w.URL); err == nil && address.User != nil {
		return errors.New("url must not hold credentials; the receiver knows Akin by the signature, or by tls_certificate")
	}
	if err := checkURL("url", w.URL); err != nil {
		return err
	}
	if err := w.readSecret(dir); err != nil {
		return err
	}
	if err := checkResultKinds("events", w.Events); err != nil {
		return err
	}
	for _, name := range w.Archives {
		if archives[name] == nil && name != Imported {
			return fmt.Errorf("archives: no archive named %.48q is configured", name)
		}
	}
	if w.Timeout.Duration == 0 {
		w.Timeout.Duration = defaultWebhookTimeout
	}
	return w.TLS.complete(dir)
}

func (w *Webhook) readSecret(dir string) (err error) {
	if err := w.Secret.Read(dir); err != nil {
		return fmt.Errorf("secret: %w", err)
	}
	w.signer, err = standardwebhooks.NewWebhook(string(w.Secret))
	if err != nil {
		return errors.New("secret must be whsec_ and a key in base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	return nil
}

func checkResultKinds(key string, kinds []event.Kind) error {
	for _, kind := range kinds {
		if !slices.Contains(event.ResultKinds, kind) {
			return fmt.Errorf("%s: %.20q is not one of %q", key, kind, event.ResultKinds)
		}
	}
	return nil
}
