// Package forget tests that a forgotten patient and a revoked token stay gone, also after a restore.
// It has no code of its own.
package forget
