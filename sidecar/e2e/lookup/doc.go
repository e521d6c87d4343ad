// Package lookup tests look-up and the quality of headers, through the API and the command line.
// It has no code of its own.
package lookup
