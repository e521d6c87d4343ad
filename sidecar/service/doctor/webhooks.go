package doctor

import (
	"context"

	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/outbox/results"
)

// webhookCheck tries the address and the secret of a webhook, with an event that is about no image.
func webhookCheck(cfg *config.Webhook) check {
	return check{
		name: "webhook " + cfg.Name,
		try: func(ctx context.Context) (string, error) {
			return "took a signed event of the type akin.ping", results.NewWebhook(cfg, results.Wording{}).Ping(ctx)
		},
		remedy: "check that url is the final address, as Akin follows no redirect; " +
			"that the receiver has the same secret; and that it answers an event of the type akin.ping with success",
	}
}
