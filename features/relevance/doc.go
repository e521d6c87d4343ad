// Package relevance ranks similar radiographs by what matters to a reader, where the plain search goes by look alone.
//
// [Learn] makes a [Ranking] from the cases that have a finding, and measures it against the plain search on held-out
// patients. [Feedback] ranks by a few cases that a person has marked as wanted or unwanted. Both are ridge regressions
// on the signatures that the search already has, and neither returns a predicted value of a finding.
//
// Both return a cost for each candidate of a shortlist. The costs are in comparable units, so a search adds them to
// each other and to those of [Remoteness]. docs/methods.md describes the methods.
package relevance
