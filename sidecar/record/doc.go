// Package record holds the nouns that the rest of the sidecar speaks in: the instance and its patient, the kinds of
// image, tags, markings, findings, reports, and the filter that narrows a list or a search.
//
// It imports nothing of the sidecar, and does no input or output. A type that says "stored as JSON" is a stored
// format: its field names must not change. The API has types of its own, so it can change without them.
package record
