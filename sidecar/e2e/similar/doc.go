// Package similar tests rankings, feedback and collections, through the API and the command line.
// It has no code of its own.
package similar
