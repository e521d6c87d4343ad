// Package atlas tests the import of a collection of photographs with its table, its export, and the choice of frames.
package atlas
