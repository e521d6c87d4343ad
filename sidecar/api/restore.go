package api

import (
	"context"

	"example.com/akin/sidecar/access"
)

func (s *server) restoreRoutes() {
	handle(s, (*call).confirmRestore, operation{
		id:                "confirm-restore",
		route:             "POST " + Prefix + "/restore/confirmation",
		summary:           "Let everyone in again after a restore that lacked the ledger",
		role:              access.Admin,
		wholeInstallation: true,
	})
}

func (c *call) confirmRestore(ctx context.Context, _ *noInput) (State, error) {
	return State{Status: "confirmed"}, c.Gate.ConfirmRestore(ctx)
}

// restoreNotice says what the operator has to do after a restore, or returns "" if there is nothing.
func (s *server) restoreNotice(ctx context.Context) (string, error) {
	unconfirmed, err := s.Gate.RestoreUnconfirmed(ctx)
	if !unconfirmed {
		return "", err
	}
	return access.ErrRestoreUnconfirmed.Error(), nil
}
