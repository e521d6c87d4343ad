package doctor

import (
	"context"

	"example.com/akin/sidecar/access/audit/atna"
	"example.com/akin/sidecar/config"
)

// syslogCheck opens and closes a connection to the receiver of the audit log, and sends no message.
func syslogCheck(cfg *config.Syslog) check {
	return check{
		name:   "syslog",
		try:    func(ctx context.Context) (string, error) { return "accepts Akin over TLS", atna.Send(ctx, cfg, nil) },
		remedy: "check syslog.address, that the receiver uses TLS there, and that it trusts syslog.tls_certificate",
	}
}
