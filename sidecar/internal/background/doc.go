// Package background is what Akin's background loops have in common: signals that wake them, retries with back-off,
// a list of what is failing, and the priority of searches and new images over all other work.
package background
