// Package results tests what other systems hear of Akin's results: on NATS, by webhook, and by polling for changes.
package results
