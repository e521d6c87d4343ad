// Package e2e holds the tests that drive the whole akin command against real peers. It has no code of its own.
package e2e
