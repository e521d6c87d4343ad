// Package doctor tries a configuration and each connection that it names, and says how to mend what fails.
// It changes nothing, and works whether or not a server is running.
package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/config"
)

// checkTimeout is how long each check may take.
const checkTimeout = 10 * time.Second

// Result is the outcome of one check.
type Result struct {
	// Check is the name of the check.
	Check string `json:"check"`
	OK    bool   `json:"ok"`
	// Detail says what the check found, or why it failed.
	Detail string `json:"detail"`
	// Remedy says how to mend a failure.
	Remedy string `json:"remedy,omitempty"`
}

// Examine runs all the checks that a configuration calls for, one after another.
func Examine(ctx context.Context, cfg *config.Config) []Result {
	var results []Result
	for _, c := range checksFor(cfg) {
		results = append(results, c.run(ctx))
	}
	return results
}

// check is one thing to try.
type check struct {
	name string
	// try returns what it found, or why it failed.
	try func(context.Context) (detail string, err error)
	// remedy is the advice for a failure, unless its cause suggests better.
	remedy string
	// archiveKind is set for the check of an archive, whose remedies are those that its faults show.
	archiveKind string
	// slow exempts from the timeout a check whose work grows with the catalogue or the archive.
	slow bool
}

// checksFor lists the checks that a configuration calls for.
func checksFor(cfg *config.Config) []check {
	checks := []check{
		startCheck(cfg),
		dataFolderCheck(cfg.Data),
		hierarchyCheck(cfg.Hierarchy),
		vocabularyCheck(cfg.Vocabulary),
		modelCheck(cfg),
	}
	for _, port := range cfg.Ports() {
		checks = append(checks, portCheck(port, cfg))
	}
	if cfg.Clustered() {
		checks = append(checks, databaseCheck(string(cfg.Database.URL)))
	} else {
		checks = append(checks, databaseFileCheck(cfg.Data))
	}
	if cfg.NATS.URL != "" {
		checks = append(checks, natsCheck(cfg.NATS))
	}
	if cfg.HTTP.OIDC != nil {
		checks = append(checks, oidcCheck(cfg.HTTP.OIDC))
	}
	if cfg.Syslog != nil {
		checks = append(checks, syslogCheck(cfg.Syslog))
	}
	for _, webhook := range cfg.Webhooks {
		checks = append(checks, webhookCheck(webhook))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Archives)) {
		configured := cfg.Archives[name]
		if !configured.BuiltIn {
			checks = append(checks, archiveCheck(name, configured))
		}
	}
	for _, route := range cfg.Routes {
		checks = append(checks, routeCheck(route))
	}
	return checks
}

func (c check) run(ctx context.Context) Result {
	if !c.slow {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, checkTimeout)
		defer cancel()
	}
	detail, err := c.try(ctx)
	if err == nil {
		return Result{Check: c.name, OK: true, Detail: detail}
	}
	causeOnOneLine := strings.Join(strings.Fields(err.Error()), " ")
	return Result{Check: c.name, Detail: causeOnOneLine, Remedy: c.remedyFor(err)}
}
